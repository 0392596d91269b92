package destination

import (
	"fmt"

	"github.com/motlan/motlan/internal/config"
)

// A Notice is something that the watchdog tells people.
type Notice struct {
	Kind, State, Shop, Subject, Message, Link string
	// Recipients overrides an email destination's own.
	Recipients []string
}

// PrepareNotice renders n for a webhook, a chat or an email. Its text stays text.
func PrepareNotice(to *config.Destination, n Notice) (*Request, error) {
	driver := DriverOf(to)
	if !driver.TakesNotices {
		return nil, fmt.Errorf("%s is of type %s, which takes no notices; name a webhook, a chat or an email",
			to.Name, to.Type)
	}
	call, err := driver.PrepareNotice(to, n)
	return newRequest(to, call, err)
}

// LinkLine is what follows Message in a text: the link on a line of its own, or nothing.
func (n Notice) LinkLine() string {
	if n.Link == "" {
		return ""
	}
	return "\n" + n.Link
}
