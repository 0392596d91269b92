// Package alert decides what is wrong, who should hear of it, and when. It does no I/O and has no clock.
package alert

import (
	"cmp"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// A Kind is what an alert or a notice is about, as webhook channels and the API name it.
type Kind string

// The kinds of alert.
const (
	Silence     Kind = "silence"
	Ignored     Kind = "ignored"
	DeadLetters Kind = "dead_letters"
	Oldest      Kind = "oldest"
	ErrorRate   Kind = "error_rate"
	Breaker     Kind = "breaker"
	Budget      Kind = "budget"
	Credit      Kind = "credit"
	Signatures  Kind = "signatures"
	Backlog     Kind = "backlog"
	Storage     Kind = "storage"
	Bus         Kind = "bus"
	Reconcile   Kind = "reconcile"
	Watchdog    Kind = "watchdog"
)

// The kinds of notice that tell of an event, and so never resolve.
const (
	DeadLetter Kind = "dead_letter"
	Changed    Kind = "changed"
	Digest     Kind = "digest"
	Ledger     Kind = "ledger"
)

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
	// About names the source, destination, flow or duty, for the kinds that have one.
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
	return KeyPrefix + string(t.Kind) + "." + cmp.Or(t.ShopID(), "_") + "." + cmp.Or(t.About, "_")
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
	// Detail is quoted as it is, and must hold nothing secret or personal.
	Detail string
}
