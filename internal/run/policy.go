package run

import (
	"math"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Policy is what the config says about one step and its destination.
type Policy struct {
	Attempts int
	Backoff  Backoff
	Timeout  time.Duration
	Settle   time.Duration

	Reads      bool
	Repeatable bool
	Lookup     bool
	// LookupFirst asks even before the very first attempt.
	LookupFirst bool
	// KeyWindow is how long the destination honours a step key; zero if it does not.
	KeyWindow time.Duration
}

// Backoff is a delay that grows from First by Factor, up to Max.
type Backoff struct {
	First, Max time.Duration
	Factor     float64
}

// After returns the delay after the nth failure. A jitter from 0 to 1 moves it from -20% to +20%.
func (b Backoff) After(n uint32, jitter float64) time.Duration {
	delay := min(float64(b.First)*math.Pow(b.Factor, float64(max(n, 1)-1)), float64(b.Max))
	return time.Duration(delay * (0.8 + 0.4*jitter))
}

// MustSettle reports whether the asker has to wait out Settle before its lookup can be believed.
func (p Policy) MustSettle(step *pb.Step) bool { return p.Lookup && step.GetDoubt() != nil }

// Settling is how long that asker waits. A call that broke off early leaves the destination the rest
// of its time limit too.
func (p Policy) Settling(step *pb.Step) time.Duration {
	return p.Settle + time.Duration(step.Doubt.RemainingMs)*time.Millisecond
}

// MustAsk reports whether the attempt begins with the lookup.
func (p Policy) MustAsk(step *pb.Step) bool {
	return p.Lookup && (p.LookupFirst || step.GetMade() > 0)
}

// Absent records that the lookup found nothing, which resolves any doubt. It reports whether the write
// is next. If not, the doubt had kept a chosen record or an earlier step waiting, and the run has moved on to that.
func Absent(r *pb.Run, plan Plan, now time.Time) (write bool) {
	ensureStep(r, r.Job.Step).Doubt = nil
	if r.LaterChosen {
		advance(r, plan, now)
		return false
	}
	return !Realign(r, plan, now)
}

// Begin claims the current step for the write that intent describes, and reports whether that
// write may be sent. If not, the run has ended.
func Begin(r *pb.Run, p Policy, intent *pb.Intent, now time.Time) bool {
	step := ensureStep(r, r.Job.Step)
	switch {
	case step.Doubt != nil && (r.Cancelled || !p.harmless(step.Doubt, intent, now)):
		Kill(r, ClassUnknown, phrase.From(step.Doubt), now)
	case r.Cancelled:
		finish(r, Closed, now)
	case int(step.Used) >= p.Attempts:
		Kill(r, ClassExhausted, outOfAttempts(step), now)
	default:
		step.Made++
		intent.Attempt = step.Made
		step.Intent, r.State, r.Job.Due = intent, Running, nil
		return true
	}
	return false
}

// harmless reports whether a write may be sent although an earlier one may have happened.
func (p Policy) harmless(d *pb.Doubt, again *pb.Intent, now time.Time) bool {
	if p.Repeatable {
		return true
	}
	forgotten := d.First.At.AsTime().Add(p.KeyWindow)
	return d.First.Keyed && again.Keyed && again.StepKey == d.First.StepKey &&
		again.RequestHash == d.First.RequestHash && now.Add(p.Timeout).Before(forgotten)
}
