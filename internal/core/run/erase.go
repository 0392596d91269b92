package run

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/mask"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Erased returns all that stays of a run whose buyer is erased: that its key is taken, and the hashes by which a resend
// is told from an edit. It is finished, and sends nothing again.
func Erased(r *pb.Run, now time.Time) *pb.Run {
	erased := &pb.Run{
		Id: r.Id, Shop: r.Shop, Flow: r.Flow, Key: mask.Hidden, Erased: true, Expired: true,
		State: Closed, Input: versionOf(Newest(r)), Replaced: r.Replaced,
		Cancelled: r.Cancelled, CancelledVersion: r.CancelledVersion,
		Tickets: r.Tickets, Revision: r.Revision + 1, Unstarted: r.Unstarted,
		CreatedAt: r.CreatedAt, FinishedAt: cmp.Or(r.FinishedAt, timestamppb.New(now)), FirstFinishedAt: r.FirstFinishedAt,
	}
	erased.Input.ReceivedAt = r.CreatedAt
	if r.Erased { // these were made since, and only their notes can name the buyer
		for _, d := range r.Decisions {
			erased.Decisions = append(erased.Decisions, &pb.Decision{Action: d.Action, By: d.By, At: d.At, Batch: d.Batch})
		}
	}
	switch {
	case r.Erased && IsChanged(r): // it is named as the later record is shown, until a person has dealt with that
		erased.State, erased.Revision = r.State, r.Revision
		erased.Key, erased.Label, erased.Difference, erased.Change, erased.Assignee = r.Key, r.Label, r.Difference, r.Change, r.Assignee
	case r.State == Done && !IsChanged(r):
		erased.State = Done
	}
	return erased
}

// versionOf returns what places a record among its order's others.
func versionOf(in *pb.Input) *pb.Input {
	return &pb.Input{
		Source: in.GetSource(), Hash: in.GetHash(), Version: in.GetVersion(), Delivery: in.GetDelivery(), MayBeCancelled: in.GetMayBeCancelled(),
	}
}

// informErased leaves to a person a cancellation or an edit of an erased order. Nothing says any more what was written,
// so it can be neither compared nor corrected.
func informErased(r *pb.Run, a Arrival, now time.Time) (effect pb.Effect, changed bool) {
	if a.Callback != nil || r.Unstarted {
		return Duplicate, false
	}
	place, wasCancelled := isCopy, r.Cancelled
	if editsErased(r, a.Input) {
		place = isNewer
	}
	changed = judgeCancellation(r, a, place, now)
	if place == isNewer {
		r.Replaced = keepLast(append(r.Replaced, identity(r.Input)), keptReplaced)
		r.Input, changed = versionOf(a.Input), true
	}
	amends := func(p PlannedStep) bool { return p.Destination != "" && !p.Policy.Reads && !p.Amend.Ignore }
	undoes := func(p PlannedStep) bool { return p.Destination != "" && !p.Policy.Reads && !p.Undo.Ignore }
	var cause pb.Mismatch
	switch {
	case r.Cancelled && !wasCancelled:
		if r.State, effect = Closed, Cancelled; !slices.ContainsFunc(a.Plan, undoes) {
			return effect, true
		}
		cause = pb.Mismatch_MISMATCH_CANCELLED
	case wasCancelled && !r.Cancelled:
		cause, effect = pb.Mismatch_MISMATCH_REOPENED, Changed
	case place == isNewer && r.State == Done && slices.ContainsFunc(a.Plan, amends):
		cause, effect = pb.Mismatch_MISMATCH_EDITED, Changed
	default:
		return Duplicate, changed
	}
	r.Key, r.Label, r.Difference = a.ShownKey(), a.Label, cmp.Or(r.Difference, &pb.Difference{})
	r.Revision++
	walk{Run: r, now: now}.leaveToPerson(r.Difference, cause, pb.Manual_MANUAL_UNKNOWN)
	return effect, true
}

// editsErased reports whether a record may be newer than any that an erased run has had.
func editsErased(r *pb.Run, in *pb.Input) bool {
	if order, _ := compareVersions(in.Version, r.Input.Version); order != 0 {
		return order > 0 && in.Hash != r.Input.Hash
	}
	return in.EventSequence != 0 && !in.Created && in.Hash != r.Input.Hash && !slices.Contains(r.Replaced, identity(in))
}

// LeaveOnce puts in a value's record what only its owner's unit s has known, since the owner is about to be erased.
func LeaveOnce(once *pb.Once, s *pb.Step) {
	switch {
	case once.Written:
	case Written(s) && s.Done:
		once.Written, once.Result = true, s.Result
	case s.Intent != nil || s.Doubt != nil:
		once.DoubtedAt = cmp.Or(s.Intent.GetAt(), s.Doubt.GetSentAt(), timestamppb.New(longAgo))
	}
	once.Generation = max(once.Generation, s.Generation)
}
