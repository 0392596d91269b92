package run

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A write is unseen if it may have happened without the ledger knowing: after a backup or damage, in a run that retention has
// removed, or by hand. The run is marked, and each writing step is put in doubt when its turn comes. To doubt them
// all at once would pass over the reads before them, and over their `when`.

// longAgo is outside the window of every idempotency key.
var longAgo = time.Unix(0, 0)

var unseenReasons = map[pb.Unseen]string{
	pb.Unseen_UNSEEN_UNSPECIFIED:    "run.restored",
	pb.Unseen_UNSEEN_IN_GAP:         "unseen.in_gap",
	pb.Unseen_UNSEEN_BEFORE_RESTORE: "unseen.before_restore",
	pb.Unseen_UNSEEN_TRIMMED:        "unseen.trimmed",
	pb.Unseen_UNSEEN_AT_TARGET:      "unseen.at_target",
	pb.Unseen_UNSEEN_LOST:           "loss.unseen",
	pb.Unseen_UNSEEN_BEFORE_LOSS:    "loss.unseen_undated",
}

// canBeEnded reports whether a person's word that the gap is checked ends a cause.
func canBeEnded(cause pb.Unseen) bool {
	return cause == pb.Unseen_UNSEEN_BEFORE_RESTORE || cause == pb.Unseen_UNSEEN_BEFORE_LOSS
}

// markUnseen widens the time in which the run's writes may have happened. A cause that a person can end never
// replaces another.
func markUnseen(r *pb.Run, cause pb.Unseen, since, until time.Time) {
	if r.UnseenSince == nil || !canBeEnded(cause) {
		r.Unseen = cause
	}
	if r.UnseenSince == nil || since.Before(r.UnseenSince.AsTime()) {
		r.UnseenSince = timestamppb.New(since)
	}
	if !until.Before(r.UnseenUntil.AsTime()) {
		r.UnseenUntil = timestamppb.New(until)
	}
}

// Trimming is what retention has left behind that concerns one key.
type Trimming struct {
	// Listed says that a run of the key has been removed.
	Listed bool
	// Reach is the newest time of change among all removed runs, and UnlistedReach among those that are not listed.
	// Each is zero if there is no such run.
	Reach, UnlistedReach time.Time
}

// Repeats reports whether a record is of an order whose run has been removed. An order that is younger than every
// removed run is not, although it has the key of one.
func (t Trimming) Repeats(a Arrival) bool {
	return t.Listed && !a.Cancels && !a.CreatedAt.After(t.Reach) && !a.Input.GetPolled()
}

// Refusal is why a run that the record opens is dead from the start, or nil. A polled item whose run has been removed
// is no resend, so it may differ from what was written.
func (t Trimming) Refusal(a Arrival) *Refusal {
	if t.Listed && a.Input.GetPolled() && a.Refusal == nil {
		return &Refusal{ClassBusiness, phrase.New("poll.item.trimmed")}
	}
	return a.Refusal
}

// Mark marks a new run whose order may have had an earlier run. created is zero if the order does not say.
func (t Trimming) Mark(r *pb.Run, created time.Time) {
	switch {
	case t.Listed:
		markUnseen(r, pb.Unseen_UNSEEN_TRIMMED, longAgo, t.Reach)
	case !created.IsZero() && !created.After(t.UnlistedReach):
		markUnseen(r, pb.Unseen_UNSEEN_TRIMMED, created, t.UnlistedReach)
	}
}

// DoubtCancellation is for a run that a cancellation has closed before it could start. If the run is marked, an earlier
// one may have written the order, and only a person can take that back.
func DoubtCancellation(r *pb.Run, a Arrival, now time.Time) {
	if r.UnseenSince == nil || r.Difference != nil {
		return
	}
	askWhatWasWritten(r, now)
	if sameEvent(r.Input, a.Input) {
		r.Input.Record = a.Input.Record // closing dropped it, and the person needs it
	}
}

// MarkAtTarget marks a new run whose order the target lists already. Whoever entered it there used no step key.
func MarkAtTarget(r *pb.Run) { markUnseen(r, pb.Unseen_UNSEEN_AT_TARGET, longAgo, longAgo) }

// needsAssumedDoubt reports whether the current unit, if it writes, has yet to be put in doubt as unseen.
func (d decision) needsAssumedDoubt() bool {
	inherited := d.seen.Share != nil && d.seen.Share.DoubtedAt != nil
	return (d.run.UnseenSince != nil && d.run.Job.Revision == 0 || inherited) && !d.step.GetUnseenDoubted()
}

// assumeSent takes the write that intent describes to have been sent, with an unknown outcome: as early as it may
// have been for the key's window, and as late for the lookup. It counts as made, so a lookup is asked even with
// `first: false`.
func assumeSent(r *pb.Run, intent *pb.Intent, sent *pb.Sent, once *pb.Once, p Policy) {
	step, now := ensure(r, UnitAt(r.Job)), intent.At.AsTime()
	reason, earliest, latest := unseenReasons[r.Unseen], r.UnseenSince, cmp.Or(r.UnseenUntil, intent.At) // format 1 does not say
	if at := once.GetDoubtedAt(); at != nil {
		reason, earliest, latest = "run.once_in_doubt", timestamppb.New(longAgo), at
		if p.Transactional { // its keys are kept for months, and for longer than its window says
			earliest = at
		}
	}
	step.Made++
	intent.Attempt, intent.At = step.Made, latest
	step.Intent, step.Pending, step.UnseenDoubted = intent, sent, true
	doubt(r, step, phrase.New(reason), now)
	intent.At = earliest
}
