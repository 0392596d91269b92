package alert

import (
	"time"

	"github.com/motlan/motlan/internal/config"
)

// MainShop lends its language, time zone and digest time to what concerns the whole installation.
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
	// Runs were opened yesterday, and Manual of those needed a person.
	Runs, Manual int
	// LongestWait is that of a run of yesterday's which needed nobody, or of one that is still waiting.
	LongestWait time.Duration
	// Awaiting counts the dead letters, and Oldest is when the first of them died.
	Awaiting int
	Oldest   time.Time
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
		all.Runs, all.Manual, all.Awaiting = all.Runs+f.Runs, all.Manual+f.Manual, all.Awaiting+f.Awaiting
		all.Calls, all.Money, all.Alerts = all.Calls+f.Calls, all.Money+f.Money, all.Alerts+f.Alerts
		all.AIRuns, all.BadAIRuns = all.AIRuns+f.AIRuns, all.BadAIRuns+f.BadAIRuns
		all.LongestWait = max(all.LongestWait, f.LongestWait)
		if f.Awaiting > 0 && (all.Oldest.IsZero() || f.Oldest.Before(all.Oldest)) {
			all.Oldest = f.Oldest
		}
	}
	return all
}
