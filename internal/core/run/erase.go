package run

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/mask"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Erased returns all that stays of a run whose buyer is erased: that its key is taken. It is finished, and no record
// changes it again.
func Erased(r *pb.Run, now time.Time) *pb.Run {
	erased := &pb.Run{
		Id: r.Id, Shop: r.Shop, Flow: r.Flow, Key: mask.Hidden, Erased: true, Expired: true,
		State: Closed, Input: &pb.Input{Source: r.Input.GetSource(), ReceivedAt: r.CreatedAt},
		Tickets: r.Tickets, Revision: r.Revision + 1, Unstarted: r.Unstarted,
		CreatedAt: r.CreatedAt, FinishedAt: cmp.Or(r.FinishedAt, timestamppb.New(now)), FirstFinishedAt: r.FirstFinishedAt,
	}
	if r.State == Done {
		erased.State = Done
	}
	return erased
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
