package alert

import (
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// MainShop is the shop whose language, time zone and digest time are used for the whole installation.
// It is the first by name, or nil if there are no shops.
func MainShop(c *config.Config) (first *config.Shop) {
	for _, shop := range c.Shops {
		if first == nil || shop.Slug < first.Slug {
			first = shop
		}
	}
	return first
}

// Figures are what the digest says of one shop.
type Figures struct {
	Shop *config.Shop
	// Orders came yesterday, and Manual of those needed a person. One that is in several flows counts once.
	Orders, Manual int
	// LongestWait is that of a run of yesterday's which needed nobody, or of one that is still waiting.
	LongestWait time.Duration
	// Awaiting counts the runs in the inbox, of which Approvals and Changed are not dead. Oldest is when the first came there.
	Awaiting, Approvals, Changed int
	Oldest                       time.Time
	// Sleeping counts the runs that wait for a time or an event, as their flow says.
	Sleeping int
	// Calls and Money were spent yesterday.
	Calls int
	Money float64
	// AIRuns asked an AI in the last seven days, and BadAIRuns of those got a reply that missed its schema.
	AIRuns, BadAIRuns int
	// Reconciliations has a line for each flow that is reconciled.
	Reconciliations []string
	// Alerts counts those that are firing.
	Alerts int
}

// Sum gives the figures of several shops together.
func Sum(shops []Figures) (all Figures) {
	for _, f := range shops {
		all.Orders, all.Manual, all.Awaiting = all.Orders+f.Orders, all.Manual+f.Manual, all.Awaiting+f.Awaiting
		all.Calls, all.Money, all.Alerts = all.Calls+f.Calls, all.Money+f.Money, all.Alerts+f.Alerts
		all.AIRuns, all.BadAIRuns = all.AIRuns+f.AIRuns, all.BadAIRuns+f.BadAIRuns
		all.Approvals, all.Changed, all.Sleeping = all.Approvals+f.Approvals, all.Changed+f.Changed, all.Sleeping+f.Sleeping
		all.LongestWait = max(all.LongestWait, f.LongestWait)
		if f.Awaiting > 0 && (all.Oldest.IsZero() || f.Oldest.Before(all.Oldest)) {
			all.Oldest = f.Oldest
		}
	}
	return all
}

// A Reconciliation is what came of comparing one flow's platform, ledger and target.
type Reconciliation struct {
	// Checked counts the orders compared.
	Checked int
	// The keys of the orders that are at the platform and never came, done here and not at the target, and there twice.
	Missing, Absent, Duplicated []string
	// Incomplete says why not everything could be read; zero if it could.
	Incomplete phrase.Phrase
}

// Clean reports whether everything was read and all of it agrees.
func (r Reconciliation) Clean() bool {
	return len(r.Missing)+len(r.Absent)+len(r.Duplicated) == 0 && r.Incomplete.IsZero()
}
