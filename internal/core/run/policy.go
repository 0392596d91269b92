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
	// ResultNeeded says that a later step cannot do without this step's result.
	ResultNeeded bool
	// KeyWindow is how long the destination honours a step key; zero if it does not.
	KeyWindow time.Duration
	// Resends says that the key is a reference in the request. It never changes, and the destination may not know it
	// from a call that is still at work, so a repeat waits until that one has ended.
	Resends bool
	// Transactional says that the key commits with the write. So it covers a repeat that holds other values, and no
	// refusal is kept under it.
	Transactional bool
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

// keyCovers reports whether the destination would recognise a write as a repeat of the one that was sent.
func (p Policy) keyCovers(sent *pb.Intent, again Write, now time.Time) bool {
	return sent.GetKeyed() && p.KeyWindow > 0 && again.StepKey == sent.StepKey &&
		(p.Transactional || again.Hash == sent.RequestHash) && now.Add(p.Timeout).Before(sent.At.AsTime().Add(p.KeyWindow))
}

// whyNotAgain is the reason for a doubt, and says so if its key would have settled it but for a change to the request.
func (p Policy) whyNotAgain(d *pb.Doubt, again Write) phrase.Phrase {
	if d.First.GetKeyed() && p.KeyWindow > 0 && !p.Transactional && again.Hash != d.First.RequestHash {
		return phrase.New("run.request_changed").Because(phrase.From(d))
	}
	return phrase.From(d)
}
