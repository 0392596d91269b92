package run

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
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
	if early.GetId() != "" {
		r.Revision = max(r.Revision, early.Revision+1) // so a page that shows the early run decides nothing
		keepActs(r, early, now)
	}
}

// keepActs gives r what people did to early. They decided without knowing what r had written, so r does not go on
// until someone has looked again. If r had not started, they knew all there was, and what they ended stays ended.
func keepActs(r, early *pb.Run, now time.Time) {
	decisions := lacking(r.Decisions, early.Decisions)
	r.Decisions = keepLast(append(r.Decisions, decisions...), keptDecisions)
	r.Reveals = keepLast(append(r.Reveals, lacking(r.Reveals, early.Reveals)...), keptReveals)
	r.Assignee = cmp.Or(r.Assignee, early.Assignee)
	decisions = slices.DeleteFunc(decisions, func(d *pb.Decision) bool {
		return d.Action == pb.Action_ACTION_ASSIGN || d.Action == pb.Action_ACTION_TRY_NOW
	})
	switch {
	case len(decisions) == 0:
	case r.Unstarted:
		r.Dismissed, r.Rejected = r.Dismissed || early.Dismissed, r.Rejected || early.Rejected
	case !Withdrawn(r) && (r.Job != nil || r.Wait != nil || r.Death.GetClass() == ClassOverdue):
		r.Deaths = max(r.Deaths, early.Deaths) // or its dead letter would be taken for a copy of early's
		Kill(r, ClassRestored, phrase.New("move.decided_early", "By", decisions[len(decisions)-1].By), now)
	}
}

func lacking(has, offered []*pb.Decision) []*pb.Decision {
	return slices.DeleteFunc(slices.Clone(offered), func(d *pb.Decision) bool {
		return slices.ContainsFunc(has, func(own *pb.Decision) bool { return own.By == d.By && proto.Equal(own.At, d.At) })
	})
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
	if move == nil || AwaitsRestore(move) {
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
// to it, and how far its retention has got. Any may be nil. salt is that of the list of trimmed runs, or 0 if there is none.
// The fingerprints of lost runs stay behind, and an order's creation time has to stand in for them.
func Departure(last *pb.Restore, move *pb.Move, trimmed *pb.Trimmed, salt uint64) *pb.Move {
	departure := &pb.Move{
		ForgottenUntil: latest(move.GetForgottenUntil(), UnlistedReach(trimmed)),
		TrimmedUntil:   latest(move.GetTrimmedUntil(), trimmed.GetReach()),
	}
	if salt != 0 {
		departure.TrimmedSalts = []uint64{salt}
		for _, earlier := range move.GetTrimmedSalts() {
			departure.TrimmedSalts = append(departure.TrimmedSalts, earlier^salt)
		}
	}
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

// UnlistedReach is the newest time of change among the removed runs that are on no list, or nil.
func UnlistedReach(trimmed *pb.Trimmed) *timestamppb.Timestamp {
	if trimmed.GetLastPage() == 0 { // format 1 listed none
		return trimmed.GetReach()
	}
	return trimmed.UnlistedReach
}

func latest(a, b *timestamppb.Timestamp) *timestamppb.Timestamp {
	if a == nil || b != nil && b.AsTime().After(a.AsTime()) {
		return b
	}
	return a
}
