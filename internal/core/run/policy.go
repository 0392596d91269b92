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

// Unguarded reports whether a write whose reply is lost always needs a person.
func (p Policy) Unguarded() bool { return !p.Reads && !p.Repeatable && !p.Lookup && p.KeyWindow == 0 }

// Begin claims the current step for the write that intent describes, and reports whether that
// write may be sent. If not, the run has ended or is about to.
func Begin(r *pb.Run, p Policy, intent *pb.Intent, now time.Time) bool {
	step := ensureStep(r, r.Job.Step)
	switch {
	case step.Doubt != nil && r.Cancelled:
		KillSettled(r, ClassUnknown, phrase.From(step.Doubt), now)
	case step.Doubt != nil && !p.harmless(step.Doubt, intent, now):
		KillSettled(r, ClassUnknown, whyNotAgain(step.Doubt, intent), now)
	case r.Cancelled:
		finish(r, Closed, now)
	case int(step.Used) >= p.Attempts:
		KillSettled(r, ClassExhausted, outOfAttempts(step), now)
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
	forgotten := d.First.GetAt().AsTime().Add(p.KeyWindow)
	return d.First.GetKeyed() && again.Keyed && again.StepKey == d.First.StepKey &&
		again.RequestHash == d.First.RequestHash && now.Add(p.Timeout).Before(forgotten)
}

// whyNotAgain is the reason for a doubt, and says so if its key would have settled it but for a change to the request.
func whyNotAgain(d *pb.Doubt, again *pb.Intent) phrase.Phrase {
	if d.First.GetKeyed() && again.Keyed && again.RequestHash != d.First.RequestHash {
		return phrase.New("run.request_changed").Because(phrase.From(d))
	}
	return phrase.From(d)
}
