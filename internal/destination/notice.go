package destination

import (
	"fmt"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// A Notice is something that the watchdog tells people.
type Notice struct {
	Kind, State, Shop, Subject, Message, Link string
	// Recipients overrides an email destination's own.
	Recipients []string
}

// PrepareNotice renders n for a webhook, a chat or an email. Its text stays text.
func PrepareNotice(to *config.Destination, n Notice) (*Request, error) {
	notice := kinds[to.Type].notice
	if notice == nil {
		return nil, fmt.Errorf("%s is of type %s, which takes no notices; name a webhook, a chat or an email",
			to.Name, to.Type)
	}
	r := newRequest(to, expr.Scope{Zone: to.Zone.Location}, nil)
	return r.checked(notice(r, n))
}

func (n Notice) linkLine() string {
	if n.Link == "" {
		return ""
	}
	return "\n" + n.Link
}
