package run

import (
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Observed is what the caller of Next knows and the run does not store.
type Observed struct {
	// Condition, Request and Lookup hold for one revision of the run under one config. Each is nil until Next asks.
	Condition *Condition
	Request   *Request
	Lookup    *Reply
	// HasTurn says that the gate has let a write through, so it would leave now.
	HasTurn bool
	// Renewed says that the credentials have just been renewed.
	Renewed bool
	// Unsent has the caller's claims that may be in the ledger although their writes were never sent.
	Unsent []string

	// The waits that safety depends on count only once the caller has waited them out on its own clock.
	awaitedClaim   string
	settledAttempt uint32
	awaitedCheck   time.Duration
}

// A Condition is what a step's `when`, and the earlier results that it needs, say about making it.
type Condition struct {
	Holds bool
	// Failure, if set, is why `when` could not be evaluated.
	Failure phrase.Phrase
	// Lacking, if set, is an earlier step whose result is needed and was not stored. LackReason says so to a person.
	Lacking    string
	LackReason phrase.Phrase
}

// A Request is a step as it would be sent now, or why it cannot be rendered.
type Request struct {
	Write
	Failure phrase.Phrase
}

// A Write identifies what a step sends. It is zero for a step that only reads.
type Write struct {
	StepKey, Hash string
	Target        *pb.Target
}

// Waited notes that the whole Delay of a DoWait has passed.
func (o *Observed) Waited(a Action) {
	switch a.For {
	case ForWriter:
		o.awaitedClaim = a.claim
	case ForSettle:
		o.settledAttempt = a.attempt
	case ForCheck:
		o.awaitedCheck += a.Delay
	default: // the stored times show it
	}
}

// Reread drops what held only for the revision of the run that was read before.
func (o *Observed) Reread() {
	o.Condition, o.Request, o.Lookup, o.HasTurn, o.Renewed = nil, nil, nil, false, false
}
