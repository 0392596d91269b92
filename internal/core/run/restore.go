package run

import (
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// ClassRestored is the class of a run that came out of a backup, and whose order may have been cancelled since.
const ClassRestored = pb.Class_CLASS_RESTORED

// askFirstFor outlasts the platforms' resends and a reconciliation's usual lookback.
const askFirstFor = 7 * 24 * time.Hour

// Restored marks an unfinished run that came out of a backup: the old installation may have performed any of its
// steps since. A dead run counts, since someone may have replayed it. An active one gets a fresh job, whose wait
// starts now.
func Restored(r *pb.Run, restore *pb.Restore) {
	markRestored(r, restore)
	for _, s := range r.Steps {
		if s.Question != nil { // whoever answered it since would not look at it again
			s.Question.Told, s.Since = false, restore.Until
		}
	}
	if r.Wait.GetFor() == ForPerson {
		r.Wait.Due = restore.Until // waking gives it its new deadline
	}
	if r.Job != nil {
		r.Job.Since, r.Job.Due = restore.Until, nil
		Requeue(r)
	}
}

// RestoredFinished marks a finished run that came out of a backup, when a newer record reaches it. The old installation
// may have corrected its writes since.
func RestoredFinished(r *pb.Run, restore *pb.Restore) {
	if until := restore.GetUntil().AsTime(); Finished(r) && r.CreatedAt.AsTime().Before(until) && r.UnseenUntil.AsTime().Before(until) {
		markRestored(r, restore)
	}
}

func markRestored(r *pb.Run, restore *pb.Restore) {
	if restore.Damaged {
		markLost(r, r.CreatedAt.AsTime(), restore)
	} else {
		markUnseen(r, pb.Unseen_UNSEEN_UNSPECIFIED, restore.Since.AsTime(), restore.Until.AsTime())
	}
	r.Listing = nil
	for s := range Units(r) {
		s.UnseenDoubted = s.Intent != nil || s.Doubt != nil // whatever settles that doubt settles this
		s.ByHand = s.ByHand || Written(s)
	}
}

// RequireCheck keeps a restored run from writing an order that was cancelled after the backup. The run waits for
// the platform's list if the flow has one, and otherwise for a person.
func RequireCheck(r *pb.Run, hasList bool, now time.Time) {
	if hasList {
		r.Unchecked = !r.Cancelled && !r.Keyless
	} else {
		FailCheck(r, phrase.New("restore.no_list"), now)
	}
}

// PassCheck applies the platform's list to an unchecked run: the run goes on, unless the order is cancelled.
func PassCheck(r *pb.Run, plan Plan, cancelled bool, now time.Time) {
	if r.Unchecked = false; !cancelled || r.Cancelled {
		return
	}
	if cancel(r, now); Unsettled(r) == nil {
		advance(r, plan, now)
	}
}

// FailCheck makes a run that could go on by itself a dead letter of class restored. A write in doubt stays in doubt,
// for the writer to settle after the replay. A cancelled run goes on, since it only undoes.
func FailCheck(r *pb.Run, why phrase.Phrase, now time.Time) {
	if r.Unchecked = false; r.Job == nil && r.Wait == nil && r.Death.GetClass() != ClassOverdue || Withdrawn(r) {
		return
	}
	reason := phrase.New("restore.may_be_cancelled").Because(why)
	Kill(r, ClassRestored, reason, now)
	r.Death.Class, r.Death.Reason, r.Death.Phrase = ClassRestored, reason.String(), reason.Stored()
}

// resumes reports whether the replay only lets a restored run go on. Nothing was wrong with such a run, so its
// record, its reads and its step keys stay as they are.
func (p Replay) resumes(r *pb.Run) bool {
	return r.Death.Class == ClassRestored && !p.Corrected && !p.NotDone
}

func (p Replay) resume(r *pb.Run) {
	Note(r, pb.Action_ACTION_REPLAY, p.Act)
	advance(r, p.Arrival.Plan, p.At)
}

// FromBackup reports whether a new run is of an event that the backup held, and that had no run yet.
func FromBackup(r *pb.Run, restore *pb.Restore) bool {
	sequence := Origin(r).EventSequence
	return sequence != 0 && sequence <= restore.GetEventSequence()
}

// OpenedAfter marks a new run whose order the old installation may have written between a backup and its restore.
// created is when the order was created, or zero if that is not known. Such an order is doubted for resendsFor.
func OpenedAfter(r *pb.Run, restore *pb.Restore, created time.Time, resendsFor time.Duration) {
	if restore == nil {
		return
	}
	OpenedAfter(r, restore.Earlier, created, resendsFor)
	since, until := restore.Since.AsTime(), restore.Until.AsTime()
	if FromBackup(r, restore) && !restore.Damaged {
		markUnseen(r, pb.Unseen_UNSEEN_UNSPECIFIED, since, until)
		return
	}
	received := r.CreatedAt.AsTime()
	if at := Origin(r).ReceivedAt; at != nil {
		received = at.AsTime()
	}
	older := !created.IsZero() && !created.After(until)
	r.AskFirst = r.AskFirst || older || received.Sub(until) < askFirstFor
	switch {
	case restore.Damaged && (older || restore.ListsLost || FromBackup(r, restore)):
		markLost(r, created, restore)
	case restore.Damaged && !restore.GapChecked && created.IsZero() && received.Sub(until) < resendsFor:
		markUnseen(r, pb.Unseen_UNSEEN_BEFORE_LOSS, longAgo, until)
	case restore.Damaged:
	case older && !created.Before(since.Truncate(time.Second)): // most platforms give whole seconds
		markUnseen(r, pb.Unseen_UNSEEN_IN_GAP, created, until)
	case restore.GapChecked:
	case older, created.IsZero() && received.Sub(until) < resendsFor:
		markUnseen(r, pb.Unseen_UNSEEN_BEFORE_RESTORE, since, until)
	}
}

// EndGapDoubt takes a person's word that the gap has been checked, and reports whether r changed.
// A dead letter stays as it is, and so does a step that has been tried since it was put in doubt.
func EndGapDoubt(r *pb.Run) bool {
	cause := r.Unseen
	if !canBeEnded(cause) {
		return false
	}
	r.Unseen, r.UnseenSince, r.UnseenUntil = pb.Unseen_UNSEEN_UNSPECIFIED, nil, nil
	step := Unsettled(r)
	if r.Job != nil && step.GetDoubt().GetPhrase().GetId() == unseenReasons[cause] &&
		step.Doubt.First.Attempt == step.Made {
		step.Doubt, r.Job.PendingDeath = nil, nil
	}
	return true
}

// Guarded reports whether a step in doubt since then can go on at now without a person.
func (p Policy) Guarded(since, now time.Time) bool {
	return p.Reads || p.Repeatable || p.Lookup || now.Add(p.Timeout).Before(since.Add(p.KeyWindow))
}
