// Package alert describes what is wrong, and decides who is told of it and when. It does no I/O and has no clock.
package alert

import (
	"cmp"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// A Kind is a sort of alert. The list of them is check.All.
type Kind struct {
	// Name is the kind as webhook channels, the API and stored records have it.
	Name     string
	Audience Audience
	// LinksToInbox makes its notices link to the dead letters, and not to the overview.
	LinksToInbox bool
}

// The states of a notice.
const (
	Firing   = "firing"
	Resolved = "resolved"
)

// KeyPrefix begins the key of every alert's memo.
const KeyPrefix = "alert."

// A Topic is one thing that can be wrong. It fires once and resolves once.
type Topic struct {
	Kind Kind
	// Shop is nil when the whole installation is concerned.
	Shop *config.Shop
	// About names the source, destination, flow or watchdog task, for the kinds that have one.
	About string
}

// ShopID is the shop's stored name, if there is a shop.
func (t Topic) ShopID() string {
	if t.Shop == nil {
		return ""
	}
	return t.Shop.ID()
}

// Key is where the topic's memo is stored.
func (t Topic) Key() string {
	return KeyPrefix + t.Kind.Name + "." + cmp.Or(t.ShopID(), "_") + "." + cmp.Or(t.About, "_")
}

// A Finding says that a Topic is wrong now. Each kind fills the fields that its text uses.
type Finding struct {
	Topic
	// Variant picks the text, for a kind that has several.
	Variant string
	// Since is when the trouble began, if that is known.
	Since        time.Time
	Count, Total int
	Share        float64
	// Limit is the threshold that was passed, for those that are a time.
	Limit time.Duration
	// Detail must hold nothing secret or personal.
	Detail phrase.Phrase
	// Reconciliation, if it is set, is worded in place of Detail.
	Reconciliation *Reconciliation
}
