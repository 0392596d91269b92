package run

import (
	"slices"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// lifeFormat is the first format in which a run follows its order after the first record.
const lifeFormat = 3

// Upgrade fills in what an older format left unsaid, in a run that has just been read.
func Upgrade(r *pb.Run) {
	if r.Format < MaskedFormat {
		maskNames(r)
	}
	if r.Format >= lifeFormat || r.Input == nil {
		return
	}
	r.Revision, r.Complete, r.FirstFinishedAt = 1, r.State == Done, r.FinishedAt
	r.Unjudged = r.Death.GetClass() == ClassConfig && r.Death.Step == ""
	if r.Change != nil {
		r.Change.NoticeOnly = true
	}
	for _, d := range r.Decisions {
		r.Input.Corrected = r.Input.Corrected || d.Action == pb.Action_ACTION_REPLAY && d.Corrected
		r.Dismissed = r.Dismissed || d.Action == pb.Action_ACTION_DISMISS
	}
	if r.State == Closed && !r.Cancelled && !r.Dismissed { // it was unwanted at its replay, or its dismissal is no longer listed
		replayed := slices.ContainsFunc(r.Decisions, func(d *pb.Decision) bool { return d.Action == pb.Action_ACTION_REPLAY })
		r.Unstarted = replayed && !r.Keyless && !Wrote(r) && Unsettled(r) == nil
		r.Dismissed = !r.Unstarted
	}
}
