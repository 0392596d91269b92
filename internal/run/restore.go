package run

import (
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A backup is a picture of the past: the installation went on, and may have performed any step that the
// picture shows as still to come. So the run is marked, and each writing step is put in doubt when its turn
// comes. To doubt them all at once would pass over the reads before them, and over their `when`.

// askFirstFor outlasts the platforms' resends and a reconciliation's usual lookback.
const askFirstFor = 7 * 24 * time.Hour

// Restored marks an unfinished run that came out of a backup. A dead run counts, since someone may have
// replayed it. An active one gets a fresh job, whose wait starts now.
func Restored(r *pb.Run, restore *pb.Restore) {
	if r.UnseenSince == nil { // else from an earlier restore, and older
		r.UnseenSince = restore.Since
	}
	for _, step := range r.Steps {
		step.UnseenDoubted = step.Intent != nil || step.Doubt != nil // whatever settles that doubt settles this
	}
	if r.Job != nil {
		r.Job.Since, r.Job.Due = restore.Until, nil
		Requeue(r)
	}
}

// OpenedAfter marks a new run as the last restore demands, if there was one.
func OpenedAfter(r *pb.Run, restore *pb.Restore) {
	switch sequence := r.Input.EventSequence; {
	case restore == nil || Finished(r):
	case sequence != 0 && sequence <= restore.EventSequence: // the backup held the event, but not yet its run
		r.UnseenSince = restore.Since
	case r.CreatedAt.AsTime().Sub(restore.Until.AsTime()) < askFirstFor:
		r.AskFirst = true
	}
}

// OwesDoubt reports whether the current step, if it writes, has yet to be put in doubt after a restore.
func OwesDoubt(r *pb.Run) bool {
	return r.UnseenSince != nil && !FindStep(r, r.Job.Step).GetUnseenDoubted()
}

// DoubtUnseen takes the write that intent describes to have been sent at the earliest unseen moment,
// with an unknown outcome. It counts as made, so a lookup is asked even with `first: false`, after `settle`.
func DoubtUnseen(r *pb.Run, intent *pb.Intent) {
	step, now := ensureStep(r, r.Job.Step), intent.At.AsTime()
	step.Made++
	intent.Attempt, intent.At = step.Made, r.UnseenSince
	step.Intent, step.UnseenDoubted = intent, true
	doubt(step, phrase.New("run.restored"), now)
}

// Guarded reports whether a step in doubt since then can go on at now without a person.
func (p Policy) Guarded(since, now time.Time) bool {
	return p.Reads || p.Repeatable || p.Lookup || now.Add(p.Timeout).Before(since.Add(p.KeyWindow))
}
