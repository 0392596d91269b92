package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Damage to the ledger is stored as a restore with no backup. Its events are still there, so nothing needs the
// platform's list: each is admitted again, and the runs that may have been harmed wait until the last has been.

// NewLoss describes damage that was found at a time. lost lists the keys that it harmed, or is nil if any may be.
func NewLoss(found time.Time, lastEvent, classified uint64, lost []uint64) *pb.Restore {
	return &pb.Restore{
		Damaged: true, Since: timestamppb.New(longAgo), Until: timestamppb.New(found),
		EventSequence: lastEvent, Classified: classified, ListsLost: lost != nil, Lost: lost,
	}
}

// maxLost bounds the list that several losses make together.
const maxLost = 16_384

// AddRestore makes last, which is blank before the first, the record of one more restore or loss.
func AddRestore(last, next *pb.Restore) {
	lost, listsLost, classified := next.Lost, next.ListsLost, next.Classified
	switch unfinished := !last.RunsChecked; {
	case last.Until == nil:
	case last.Damaged && next.Damaged && (unfinished || last.ListsLost): // one loss that goes on, or grows
		lost = slices.Compact(slices.Sorted(slices.Values(slices.Concat(last.Lost, lost))))
		if listsLost = listsLost && last.ListsLost && len(lost) <= maxLost; unfinished {
			classified = max(classified, last.Classified) // the classifier may have been sent back already
		}
	default:
		earlier := &pb.Restore{
			Since: last.Since, Until: last.Until, EventSequence: last.EventSequence,
			RunsChecked: last.RunsChecked, GapChecked: last.GapChecked, Damaged: last.Damaged || last.Earlier.GetDamaged(),
		}
		if last.Earlier != nil && last.Earlier.Since.AsTime().Before(last.Since.AsTime()) {
			earlier.Since = last.Earlier.Since
		}
		last.Earlier = earlier
	}
	if !listsLost {
		lost = nil
	}
	last.Since, last.Until, last.EventSequence = next.Since, next.Until, next.EventSequence
	last.Damaged, last.Classified, last.ListsLost, last.Lost = next.Damaged, classified, listsLost, lost
	last.RunsChecked, last.GapChecked = false, false
}

// markLost notes that the run may have written from a time, which is zero if it is not known, until the loss.
// A run that still waits for a restore's check keeps that cause, and so gets that check.
func markLost(r *pb.Run, since time.Time, loss *pb.Restore) {
	cause := pb.Unseen_UNSEEN_LOST
	if r.Unchecked {
		cause = r.Unseen
	}
	if since.IsZero() {
		since = longAgo
	}
	markUnseen(r, cause, since, loss.Until.AsTime())
}

// IsLost reports whether damage to the ledger is why the run's writes are in doubt.
func IsLost(r *pb.Run) bool { return r.Unseen == pb.Unseen_UNSEEN_LOST }

// AwaitReadmission keeps a run from writing until it has had its order's edits and cancellation again.
func AwaitReadmission(r *pb.Run) { r.Unchecked = !r.Cancelled && !r.Keyless }

// EndReadmission lets the run go on. listing is nil if the target's list has shown nothing.
func EndReadmission(r *pb.Run, listing *pb.Listing) { r.Unchecked, r.Listing = false, listing }

// IsReadmitted reports whether a record had been classified before a loss, and is now going through again.
func IsReadmitted(a Arrival, loss *pb.Restore) bool {
	sequence := a.Input.GetEventSequence()
	return loss.GetDamaged() && !loss.RunsChecked && sequence != 0 && sequence <= loss.Classified
}

// RefusalOfOlder is why a readmitted record may not start a run by itself, or nil. flowSince is when the flow began to
// take what it takes now. A record from before then may never have had a run.
func RefusalOfOlder(a Arrival, flowSince time.Time) *Refusal {
	if a.Input.ReceivedAt.AsTime().Before(flowSince) {
		return &Refusal{ClassRestored, phrase.New("loss.older_than_flow")}
	}
	return nil
}

// listing returns what the target's list says of the current unit's doubt, or nil.
func (d decision) listing() *pb.Listing {
	listing, sentAt := d.run.Listing, d.step.GetDoubt().GetSentAt()
	if listing == nil || sentAt == nil || UnitAt(d.run.Job) != (Unit{Step: listing.Step}) || sentAt.AsTime().After(listing.Covers.AsTime()) {
		return nil
	}
	return listing
}
