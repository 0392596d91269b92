package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// leaveToPerson puts a difference in the inbox. The shop is told, unless it has been told of this one.
func (w walk) leaveToPerson(d *pb.Difference, cause pb.Mismatch, why pb.Manual) {
	if setCause(d, cause); d.Manual == 0 {
		d.At = timestamppb.New(w.now)
		w.Change = &pb.Change{Cancelled: Withdrawn(w.Run), At: d.At}
		w.Revision++
	}
	d.Manual = why
}

func setCause(d *pb.Difference, cause pb.Mismatch) {
	if d.Cause == cause {
		return
	}
	if d.Cause, d.Manual, d.Declined = cause, 0, false; cause == pb.Mismatch_MISMATCH_CANCELLED || cause == pb.Mismatch_MISMATCH_GONE {
		d.After = ""
	}
}

// IsChanged reports whether something differs that is left to a person.
func IsChanged(r *pb.Run) bool {
	return r.Difference.GetManual() != 0 || r.Parts.GetChangedSince() != nil ||
		first(Units(r), func(s *pb.Step) bool { return s.Difference.GetManual() != 0 }) != nil
}

// ChangedSince returns when the oldest difference was left to a person, or nil if none is.
func ChangedSince(r *pb.Run) *timestamppb.Timestamp {
	since := r.Parts.GetChangedSince()
	consider := func(d *pb.Difference) {
		if d.GetManual() != 0 && (since == nil || d.At.AsTime().Before(since.AsTime())) {
			since = d.At
		}
	}
	consider(r.Difference)
	for s := range Units(r) {
		consider(s.Difference)
	}
	return since
}

// NeedsChangeNotice reports whether the shop has yet to hear that a written order has changed.
func NeedsChangeNotice(r *pb.Run) bool {
	if r.Change == nil || r.Change.Told {
		return false
	}
	return IsChanged(r) || r.Change.NoticeOnly && (Wrote(r) || r.UnseenSince != nil)
}

// ConfirmChanges takes a person's word that every destination has been put right. A further change brings the run back.
func ConfirmChanges(r *pb.Run, plan Plan, act Act) error {
	if !IsChanged(r) {
		return mustBeDead(r, "confirmed")
	}
	Note(r, pb.Action_ACTION_CONFIRM, act)
	for s := range Units(r) {
		switch d := s.Difference; {
		case d.GetManual() == 0:
			continue
		case mayBeOverwritten(r, s, act.At): // so it stays in the inbox, whatever the next record says
			s.ByHand, s.Undone, s.Sent, d.Manual = true, false, &pb.Sent{Unknown: true}, pb.Manual_MANUAL_UNKNOWN
			continue
		case d.Cause == pb.Mismatch_MISMATCH_CANCELLED || d.Cause == pb.Mismatch_MISMATCH_GONE:
			s.Undone = true
		default:
			// What a person has entered afresh is not what the step's result names. After a repeat, they may have kept either.
			s.ByHand = s.ByHand || d.Cause != pb.Mismatch_MISMATCH_EDITED || d.Manual == pb.Manual_MANUAL_REPEAT
			s.Confirmed = s.Confirmed || d.Cause == pb.Mismatch_MISMATCH_WANTED
			view := plan.view(r, UnitOf(s), act.At)
			s.Done, s.Skipped, s.Opened, s.Undone, s.Sent = true, false, false, false, view.Sent
			if s.Unchecked && (d.After == "" || d.After != view.Shown) { // they were shown an older record's request
				s.Sent, s.Difference = &pb.Sent{Unknown: true}, &pb.Difference{Before: d.After}
				continue
			}
			s.Unchecked = s.Unchecked || r.Reopened // the steps before it are about to catch up
		}
		s.Difference = nil
	}
	if r.Difference, r.Reopened = nil, false; r.Job == nil && !r.Erased {
		advance(r, plan, act.At)
	}
	return nil
}

// mayBeOverwritten reports whether an old call for a write may still land on what a person has just entered.
func mayBeOverwritten(r *pb.Run, s *pb.Step, now time.Time) bool {
	landing := func(unit *pb.Step) bool { return StepKey(r, UnitOf(unit)) == r.Landing.StepKey }
	return r.Landing.GetUntil().AsTime().After(now) && (landing(s) || slices.ContainsFunc(s.Corrections, landing))
}
