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
	Stale     = pb.Effect_EFFECT_STALE
	Resumed   = pb.Effect_EFFECT_RESUMED
)

// An Arrival is one record as one flow sees it.
type Arrival struct {
	Shop, Flow string
	Config     string // the id of the one that it was classified under
	Plan       Plan
	Key        Key // zero when the record has none and starts nothing
	// OldKeys are looked for, in order, before a run is opened under Key.
	OldKeys []OldKey
	// ScheduledKey is what an ExtraKey stands in for. Before an edit of the flow, the same tick may have had that.
	ScheduledKey Key
	// MaskedKey is the key as people see it, if that is not the key itself. Label is masked.
	MaskedKey, Label string
	Summary          *pb.Summary
	Input            *pb.Input
	// Decoded, if not nil, is the value that Input.Record encodes. It only saves time.
	Decoded any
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
	// Unjudged says that the flow's `when` could not be evaluated.
	Unjudged bool
	// Update says that the flow lists the record's event under on.updates.
	Update bool
	// Transient says that no other record will have this key, so one that starts nothing is not kept.
	Transient bool
	// Callback is set if the record is not the order, but what one of its waits is for.
	Callback *Callback
}

// A Refusal is a cause of death that is known before any call.
type Refusal struct {
	Class  pb.Class
	Reason phrase.Phrase
}

// Stored returns the refusal as a record keeps it.
func (r Refusal) Stored() *pb.Death {
	return &pb.Death{Class: r.Class, Reason: r.Reason.String(), Phrase: r.Reason.Stored()}
}

// RunID names the run that the record belongs to.
func (a Arrival) RunID() string { return ID(a.Shop, a.Flow, a.Key) }

// Record returns the JSON that came, as an order or as a callback.
func (a Arrival) Record() string {
	if a.Callback != nil {
		return a.Callback.Record
	}
	return a.Input.Record
}

// Wanted reports whether the record may start a run.
func (a Arrival) Wanted() bool { return a.Unwanted.IsZero() }

// AsUpdate returns a as a record that brings its run up to date, and starts none.
func (a Arrival) AsUpdate() Arrival {
	a.Update, a.Unwanted = true, phrase.New("ignored.update_without_run", "Event", a.Input.EventType)
	return a
}

// Opens reports whether a key that has no run gets one that is listed. A cancellation is stored as a closed run, so
// that the order is not written if it arrives later.
func (a Arrival) Opens() bool { return a.Wanted() || a.Cancels }

// Open returns what is stored for a record whose key is new, or nil for nothing. A record that starts no run is held
// for the order that may follow it.
func Open(a Arrival, now time.Time) (*pb.Run, pb.Effect) {
	if !a.Opens() && a.Transient {
		return nil, Ignored
	}
	r := &pb.Run{
		Id: a.RunID(), Shop: a.Shop, Flow: a.Flow, Key: a.Key.Text, Keyless: a.Key.Kind == EventKey, Label: a.Label,
		MaskedKey: a.maskedKey(),
		CreatedAt: timestamppb.New(now), State: Held, Unstarted: true, Revision: 1, Input: proto.CloneOf(a.Input),
		Summary: a.Summary,
	}
	UseConfig(r, a.Config)
	if a.Callback != nil {
		effect, _ := callBack(r, a, now)
		return r, effect
	}
	if a.Cancels {
		r.Cancelled, r.CancelledVersion = true, a.Input.Version
	}
	return r, begin(r, a, isNewer, now)
}

// Inform applies a later record to what is stored under its key, and reports whether r changed.
func Inform(r *pb.Run, a Arrival, now time.Time) (effect pb.Effect, changed bool) {
	if r.Erased {
		return informErased(r, a, now)
	}
	renew(r, a)
	if a.Callback != nil {
		return callBack(r, a, now)
	}
	if sameEvent(a.Input, Origin(r)) && !r.Unstarted && !a.Cancels {
		return Started, false // delivered again
	}
	place, wasCancelled, hash := rankOf(r, a.Input), r.Cancelled, Newest(r).Hash
	changed = judgeCancellation(r, a, place, now)
	if place >= isNewer {
		keep(r, a, place == isRepeat)
		changed = true
	}
	if place != isCopy && !a.Input.ByPreset {
		changed = walk{r, a.Plan, now}.openSkipped(a.Input) || changed
	}
	missed := r.Death.GetClass() == ClassMissed && a.Wanted() && a.Input.EventSequence != 0
	// Somebody may have entered by hand an order whose cancellation was lifted unseen.
	liftedUnseen := a.Refusal != nil && a.Refusal.Class == ClassMissed && wasCancelled && !r.Cancelled && closedUnwritten(r)
	if r.Unstarted = r.Unstarted || missed || liftedUnseen; r.Unstarted {
		effect = begin(r, a, place, now)
		return effect, changed || !r.Unstarted
	}
	wasFinished, change := Finished(r), r.Change
	stopped := r.State == Dead && r.Death.Class != ClassOverdue && (wasCancelled || !r.Cancelled)
	if changed && !stopped && Unsettled(r) == nil {
		advance(r, a.Plan, now)
	}
	switch {
	case a.Cancels && r.Cancelled:
		return Cancelled, changed
	case place == isOlder:
		return Stale, changed
	case place == isCopy:
		return Duplicate, changed
	case r.Change != change, wasFinished && !Finished(r), r.Job.GetRevision() > 0:
		return Changed, true
	case wasFinished, a.Input.Hash != "" && a.Input.Hash == hash:
		return Duplicate, true
	}
	return Kept, true
}

// begin applies a record to a key that no record has asked a run for, and starts the run if this one does.
// A run that closed unwanted starts again only for a newer record.
func begin(r *pb.Run, a Arrival, place rank, now time.Time) pb.Effect {
	w := walk{r, a.Plan, now}
	w.takeLater()
	if !a.Wanted() || r.Deaths > 0 && r.State == Closed && place != isNewer {
		return w.hold(a, place)
	}
	if r.State == Held {
		r.CreatedAt = timestamppb.New(now)
	}
	r.Unstarted, r.Unjudged, r.Origin = false, a.Unjudged, nil
	if place < isNewer && !sameEvent(a.Input, r.Input) {
		r.Origin = eventOf(a.Input)
	}
	switch {
	case r.Cancelled:
		advance(r, a.Plan, now)
		if a.Cancels {
			return Cancelled
		}
		return Duplicate
	case a.Refusal != nil && (place >= isNewer || a.Input.Refusal == nil || a.Refusal.Class == ClassMissed): // an older record's broken rule is past
		w.die(Unit{}, a.Refusal.Class, a.Refusal.Reason)
	case r.Input.Refusal != nil:
		w.refuse()
	default:
		advance(r, a.Plan, now)
	}
	return Started
}

// hold leaves a key without a run, or with a closed one.
func (w walk) hold(a Arrival, place rank) pb.Effect {
	if w.Cancelled || w.State != Held {
		w.finish(Closed)
	}
	switch {
	case a.Cancels && w.Cancelled:
		return Cancelled
	case !a.Update && !a.Wanted() && !w.Cancelled:
		return Ignored
	case place == isOlder:
		return Stale
	case place == isCopy || w.Cancelled:
		return Duplicate
	}
	return Kept
}

// NeedsOldRecord reports whether Inform may compare a with the record that r has, or has dropped.
func NeedsOldRecord(r *pb.Run, a Arrival) bool {
	newest := Newest(r)
	copied := sameEvent(a.Input, newest) || a.Input.Hash == newest.Hash && a.Input.ByPreset == newest.ByPreset
	return a.Callback == nil && !r.Keyless && (!copied || a.Cancels && !r.Cancelled)
}

// Has reports whether r may have had the record already, so that what it led to may not have been published.
func Has(r *pb.Run, a Arrival) bool {
	return a.Callback != nil || a.Cancels || sameEvent(a.Input, Origin(r)) || sameEvent(a.Input, Newest(r))
}
