package run

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// onceRecheck is when a run that waits for another's write looks again, should nothing have woken it.
const onceRecheck = 10 * time.Minute

// A Share is what a run has learnt about a value of `once`.
type Share struct {
	*pb.Once
	// OwnerRevision is the revision of the owner's run, if that is another one.
	OwnerRevision uint64
}

// OnceID names the ledger's record for the value of a unit with `once`.
func OnceID(r *pb.Run, u Unit) string {
	return ID(r.Shop, r.Flow, Key{Kind: onceKey, Text: u.Step + "\x00" + u.Item})
}

// NewOnce returns the record for a value that the ledger has not met. It may have been written between a backup and its
// restore, and nothing says when a value first came up, so it is in doubt until a person has checked that gap.
func NewOnce(restore *pb.Restore) *pb.Once {
	if restore == nil || restore.GapChecked {
		return &pb.Once{}
	}
	return &pb.Once{DoubtedAt: restore.Until}
}

// ShareOnce decides who writes a value that the run with this id asks for. owner is the run that once names, read after
// once was, or nil if it is gone. It reports whether once must be stored.
//
// An owner stores it again before each write. So a run that takes the value over, having seen the owner leave it,
// loses the compare-and-swap if the owner has come back since.
func ShareOnce(once *pb.Once, owner *pb.Run, id string, u Unit) (store bool) {
	if once.Written {
		return false
	}
	if owner == nil {
		if once.Owner != "" { // retention has removed what it knew
			once.DoubtedAt = timestamppb.New(longAgo)
		}
		once.Owner = id
		return true
	}
	s := findValue(owner, u)
	switch {
	case Written(s) && s.Done:
		once.Written, once.Result = true, s.Result
	case owner.Id == id:
	case UnitAt(owner.Job) == u || UnitAt(owner.Death) == u || s != nil && s == Unsettled(owner):
		return false
	default:
		if once.Owner = id; s.GetDoubt() != nil {
			once.DoubtedAt = cmp.Or(s.Doubt.SentAt, timestamppb.New(longAgo))
		}
		once.Generation = max(once.Generation, s.GetGeneration())
	}
	return true
}

// share decides on a value of `once` that is not this run's to write, or of which that is not known yet.
func (d decision) share() (a Action, decided bool) {
	switch share := d.seen.Share; {
	case share == nil:
		return Action{Kind: DoShare}, true
	case share.Written || share.Owner != d.run.Id || share.Generation > d.step.Generation:
		return Action{Kind: DoFollow}, true
	}
	return Action{}, false
}

// follow takes the value's result, or waits for its owner. A new owner goes on under the old one's step key.
func (w walk) follow(share Share) {
	s := Current(w.Run)
	switch {
	case share.Written:
		s.Done, s.ReadOnly, s.Result, s.Doubt = true, true, share.Result, nil
		advance(w.Run, w.plan, w.now)
	case share.Owner == w.Id:
		s.Generation = share.Generation
	default:
		s.Since = cmp.Or(s.Since, timestamppb.New(w.now))
		w.sleep(&pb.Wait{
			For: ForCall, Step: s.Name, Since: s.Since, Due: timestamppb.New(w.now.Add(onceRecheck)),
			Owner: share.Owner, OwnerRevision: share.OwnerRevision,
		})
	}
}
