package standin

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// A Channel stands in for a chat: it collects what is posted to any `webhook` channel under its URL.
type Channel struct {
	*port

	mu      sync.Mutex
	notices []Notice
}

// A Notice is one message to a person.
type Notice struct {
	Kind    string `json:"kind"`
	State   string `json:"state"`
	Shop    string `json:"shop"`
	Message string `json:"message"`
	Link    string `json:"link"`
	// To is the path that it was posted to, without the slash.
	To string `json:"-"`
	// Body is all that was posted.
	Body string `json:"-"`
}

// OpenChannel starts a channel at an address, such as FreePort.
func OpenChannel(address string) (c *Channel, err error) {
	c = &Channel{}
	c.port, err = openPort(address, http.HandlerFunc(c.handle))
	return c, err
}

// Notices returns those of one kind, or with no kind all of them, oldest first.
func (c *Channel) Notices(kind string) []Notice {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.notices), func(n Notice) bool { return kind != "" && n.Kind != kind })
}

// Received reports whether a notice of this kind has come with text in its message.
func (c *Channel) Received(kind, text string) bool {
	return slices.ContainsFunc(c.Notices(kind), func(n Notice) bool { return strings.Contains(n.Message, text) })
}

// Alerted reports whether an alert of this kind has come as "firing" or as "resolved".
func (c *Channel) Alerted(kind, state string) bool {
	return slices.ContainsFunc(c.Notices(kind), func(n Notice) bool { return n.State == state })
}

func (c *Channel) handle(reply http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxRequestBody))
	notice := Notice{To: strings.Trim(r.URL.Path, "/"), Body: string(body)}
	if err != nil || json.Unmarshal(body, &notice) != nil {
		http.Error(reply, "a notice is a JSON object", http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.notices = append(c.notices, notice)
}
