package run

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A shop that is moved brings its runs. Each takes the place of the *early* run that webhooks may have opened under its
// key before it came, and those webhooks are then admitted again.

// MoveEvents points a run that has come from another installation at its events here.
func MoveEvents(r *pb.Run, sequenceHere func(uint64) uint64) {
	for _, in := range []*pb.Input{r.Input, r.Later, r.Origin} {
		if in.GetEventSequence() != 0 {
			in.EventSequence, in.Moved = sequenceHere(in.EventSequence), true
		}
	}
}

// Succeed makes a moved run take the place of early, which is blank if the key is new. A job of either is then a spare.
func Succeed(r, early *pb.Run, now time.Time) {
	r.Tickets = max(r.Tickets, early.GetTickets())
	if r.Wait != nil {
		r.Wait.OwnerRevision = 0 // of another ledger
	}
	if r.Job != nil {
		r.Job.Since = timestamppb.New(now) // the gate here does not know of the pause there
		Requeue(r)
	}
}

// MayHaveWritten reports whether any write of the run was sent.
func MayHaveWritten(r *pb.Run) bool { return Wrote(r) || Unsettled(r) != nil || r.Once.GetWritten() }

// MovedUnpaused marks a run whose old installation may have gone on after the backup. A person frees it, since its order
// may have been cancelled there.
func MovedUnpaused(r *pb.Run, restore *pb.Restore, now time.Time) {
	if !Finished(r) && r.State != Held {
		Restored(r, restore)
		FailCheck(r, phrase.New("move.not_paused"), now)
	}
}

// EndPendingCheck hands to a person a moved run that still waited for the check after a restore or a loss.
func EndPendingCheck(r *pb.Run, now time.Time) {
	if r.Unchecked {
		FailCheck(r, phrase.New("move.not_checked"), now)
	}
}

// RestoreOfShop returns the last restore that concerns a shop, or nil. last is the installation's, and move is nil for a
// shop that has always been here. What the installation missed before the shop came is not the shop's.
func RestoreOfShop(last *pb.Restore, move *pb.Move) *pb.Restore {
	if move == nil {
		return last
	}
	if last == nil || last.Until.AsTime().Before(move.BeganAt.AsTime()) {
		return move.Restore
	}
	return &pb.Restore{
		Since: last.Since, Until: last.Until, EventSequence: last.EventSequence, Classified: last.Classified,
		RunsChecked: last.RunsChecked, GapChecked: last.GapChecked, Damaged: last.Damaged, ListsLost: last.ListsLost,
		Earlier: RestoreOfShop(last.Earlier, move),
	}
}

// Departure returns what one shop takes along of an installation's past: its last restore or loss, the shop's own move
// to it, and how far its retention has got. Any may be nil. The fingerprints of trimmed and lost runs are not told apart
// by shop, so they stay behind, and an order's creation time has to stand in for them.
func Departure(last *pb.Restore, move *pb.Move, trimmed *pb.Trimmed) *pb.Move {
	departure := &pb.Move{ForgottenUntil: latest(move.GetForgottenUntil(), trimmed.GetReach())}
	link := &departure.Restore
	for past := RestoreOfShop(last, move); past != nil; past = past.Earlier {
		if past.ListsLost {
			departure.ForgottenUntil = latest(departure.ForgottenUntil, past.Until)
			continue
		}
		*link = &pb.Restore{Since: past.Since, Until: past.Until, Damaged: past.Damaged, GapChecked: past.GapChecked, RunsChecked: true}
		link = &(*link).Earlier
	}
	return departure
}

func latest(a, b *timestamppb.Timestamp) *timestamppb.Timestamp {
	if a == nil || b != nil && b.AsTime().After(a.AsTime()) {
		return b
	}
	return a
}
