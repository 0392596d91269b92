// Package chat has the drivers that show short messages to people, a file for each.
package chat

import (
	"maps"
	"sort"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// A service is one chat service, from which driver makes a Driver.
type service struct {
	// spec needs a Type, Keys and a Rate. driver adds the keys and abilities that all chats have.
	spec config.DriverSpec
	// escape keeps text from being read as markup. It gets the whole message, since a template's own
	// brackets could turn a harmless value into a mention.
	escape func(string) string
	// limit is the longest escaped message, as size measures it.
	limit int
	size  func(string) int
	// post sets the call's URL and body. The link, if any, is also at the end of the text.
	post func(r *httpapi.Call, text, link string) error
	// interpret is httpapi.Call.Interpret. It may be nil.
	interpret func(*httpapi.Response, httpapi.Meaning) httpapi.Meaning
	// accepted, if set, has the fields without which a reply is no success. A stand-in sends them.
	accepted map[string]any
}

var (
	// onePerSecond is what Slack allows one sender. It also serves where a service publishes no limit.
	onePerSecond   = config.Rate{Count: 1, Per: time.Second}
	refusedMessage = phrase.New("reply.refused_message")
)

func (s service) driver() *destination.Driver {
	d := &destination.Driver{DriverSpec: chatSpec(s.spec), Prepare: s.prepare, PrepareNotice: s.prepareNotice}
	if s.accepted != nil {
		d.StandIn.Reply = func(example any) any {
			reply := maps.Clone(s.accepted)
			fields, _ := example.(map[string]any)
			maps.Copy(reply, fields)
			return reply
		}
	}
	return d
}

func chatSpec(spec config.DriverSpec) config.DriverSpec {
	spec.TakesNotices = true
	spec.Keys.Optional = append(spec.Keys.Optional, "success", "replies")
	spec.StepKeys = config.Keys{Required: []string{"text"}, Optional: []string{"success"}}
	spec.Content, spec.Unsent = []string{"text"}, []string{"success"}
	return spec
}

func (s service) prepare(to *config.Destination, step *config.Step, scope expr.Scope) (destination.Call, error) {
	text, err := destination.Render("text", step.Text, scope, destination.AsText)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, phrase.New("call.empty_text")
	}
	r := httpapi.NewCall(to, scope, step.Success)
	r.Interpret = s.interpret
	return r, s.post(r, s.fit(text, ""), "")
}

func (s service) prepareNotice(to *config.Destination, n destination.Notice) (destination.Call, error) {
	r := httpapi.NewCall(to, expr.Scope{Zone: to.Zone.Location}, nil)
	r.Interpret = s.interpret
	return r, s.post(r, s.fit(n.Message, n.LinkLine()), n.Link)
}

// fit escapes text and tail, and cuts the text where both would not fit. It never cuts through an escape.
func (s service) fit(text, tail string) string {
	text = mask.Clip(text, s.limit) // no character measures less than one
	clipped := func(length int) string { return s.escape(mask.Clip(text, length) + tail) }
	longest := sort.Search(s.limit, func(length int) bool { return s.size(clipped(length+1)) > s.limit })
	return clipped(max(longest, 1))
}

// utf16Units is the strictest reading of a limit in characters: an emoji is two.
func utf16Units(text string) int { return len(utf16.Encode([]rune(text))) }

func jsonBytes(text string) int { return len(expr.Encode(text)) }
