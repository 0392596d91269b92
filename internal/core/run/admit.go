package run

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// What a record can do on arrival.
const (
	Started   = pb.Effect_EFFECT_STARTED
	Duplicate = pb.Effect_EFFECT_DUPLICATE
	Ignored   = pb.Effect_EFFECT_IGNORED
	Kept      = pb.Effect_EFFECT_KEPT
	Cancelled = pb.Effect_EFFECT_CANCELLED
	Changed   = pb.Effect_EFFECT_CHANGED
)

// An Arrival is one record as one flow sees it.
type Arrival struct {
	Shop, Flow string
	Plan       Plan
	Key        Key // zero when the record has none and starts nothing
	// OldKeys are looked for, in order, before a run is opened under Key.
	OldKeys []OldKey
	Label   string
	Input   *pb.Input
	// CreatedAt is when the order was created, or zero if the record does not say.
	CreatedAt time.Time
	// AtTarget says that reconciliation found the order at the target.
	AtTarget bool
	// Unwanted says why the record may not start a run. It is zero if the record may.
	Unwanted phrase.Phrase
	// Cancels says that the record cancels its order.
	Cancels bool
	// Refusal, if set, is why the run is dead from the start.
	Refusal *Refusal
}

// A Refusal is a cause of death that is known before any call.
type Refusal struct {
	Class  pb.Class
	Reason phrase.Phrase
}

// RunID names the run that the record belongs to.
func (a Arrival) RunID() string { return ID(a.Shop, a.Flow, a.Key) }

// Wanted reports whether the record may start a run.
func (a Arrival) Wanted() bool { return a.Unwanted.IsZero() }

// Opens reports whether a run is stored for the record if its key has none. A cancellation is stored as a closed
// run, so that the order is not written if it arrives later.
func (a Arrival) Opens() bool { return a.Wanted() || a.Cancels }

// Open returns the run that a starts when its key is new, or nil if it starts none.
func Open(a Arrival, now time.Time) (*pb.Run, pb.Effect) {
	if !a.Opens() {
		return nil, Ignored
	}
	r := &pb.Run{
		Id: a.RunID(), Shop: a.Shop, Flow: a.Flow, Key: a.Key.Text, Keyless: a.Key.Kind == EventKey,
		CreatedAt: timestamppb.New(now),
	}
	start(r, a, now)
	if a.Cancels {
		return r, Cancelled
	}
	return r, Started
}

// start gives r the record of a and queues its next step. If a has a Refusal, r dies instead.
func start(r *pb.Run, a Arrival, now time.Time) {
	r.Label, r.Input, r.Later = a.Label, proto.CloneOf(a.Input), nil
	r.Cancelled = r.Cancelled || a.Cancels
	if a.Refusal != nil {
		Kill(r, a.Refusal.Class, a.Refusal.Reason, now)
		return
	}
	advance(r, a.Plan, now)
}

// Inform applies a later record to the run that has its key, and reports whether r changed.
func Inform(r *pb.Run, a Arrival, now time.Time) (effect pb.Effect, changed bool) {
	switch {
	case a.Cancels:
		return Cancelled, cancel(r, now)
	case r.Death.GetClass() == ClassMissed && a.Wanted() && a.Input.EventSequence != 0:
		start(r, a, now)
		return Started, true
	case a.Input.EventSequence == 0: // read from the platform's list, so it is not a later event
		return Duplicate, false
	case a.Input.EventSequence == r.Input.EventSequence && a.Input.Position == r.Input.Position:
		return Started, false // the same event, delivered again
	case !newer(a.Input, r.Input) || r.Later != nil && newer(r.Later, a.Input):
		return Duplicate, false
	}
	effect = Duplicate
	if a.Input.Watch != r.Input.Watch && a.Input.Watch != "" && r.Input.Watch != "" {
		effect = Changed
		if r.Change == nil {
			r.Change, changed = &pb.Change{At: timestamppb.New(now)}, true
		}
	}
	if r.State == Dead {
		r.Later = a.Input
		return Kept, true
	}
	return effect, changed
}

func newer(a, b *pb.Input) bool {
	return a.EventSequence > b.EventSequence || a.EventSequence == b.EventSequence && a.Position > b.Position
}

func cancel(r *pb.Run, now time.Time) bool {
	if r.Cancelled {
		return false
	}
	r.Cancelled, r.Change = true, &pb.Change{Cancelled: true, At: timestamppb.New(now)}
	if !Finished(r) && Unsettled(r) == nil {
		finish(r, Closed, now)
	}
	return true
}
