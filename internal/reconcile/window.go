package reconcile

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/flow"
)

// targetMargin is how much earlier the target's list begins, since it may go by the order's date and not the write's.
const targetMargin = 24 * time.Hour

// A window is the time in which the orders to compare were placed. It begins on a whole second.
type window struct{ from, to time.Time }

// windowOf goes back by `lookback`, or to where the last complete reconciliation ended if that is earlier.
// It leaves out orders from before the flow began, orders whose runs retention may have removed, and orders whose
// webhooks may still arrive.
func windowOf(f flow.Flow, firstStart, comparedUntil, trimmed, now time.Time) window {
	wanted := slices.MinFunc([]time.Time{now.Add(-f.Reconcile.Lookback.Duration), comparedUntil}, time.Time.Compare)
	from := slices.MaxFunc([]time.Time{
		wanted.Truncate(time.Second),
		firstStart.Truncate(time.Second),
		nextSecond(now.Add(-f.Config.Retention.Runs.Duration)),
		retainedFrom(f, trimmed),
	}, time.Time.Compare)
	return window{from.UTC(), now.Add(-f.Reconcile.Grace.Duration).UTC()}
}

// retainedFrom is the time from which no order's run has been trimmed, given the time of the newest trimmed
// run. `grace` allows for the platform's clock being ahead.
func retainedFrom(f flow.Flow, trimmed time.Time) time.Time {
	return nextSecond(trimmed.Add(f.Reconcile.Grace.Duration))
}

func nextSecond(t time.Time) time.Time { return t.Truncate(time.Second).Add(time.Second) }

func (w window) holds(t time.Time) bool { return !t.Before(w.from) && !t.After(w.to) }

func (w window) empty() bool { return w.to.Before(w.from) }

// wholeSeconds is the window to ask a list for. It is never empty.
func (w window) wholeSeconds() window {
	if w.empty() {
		w.to = w.from
	}
	return window{w.from, nextSecond(w.to)}
}
