package reconcile

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/flow"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// startCoverage stores from when a flow's orders have yet to be compared, so that an outage cannot move it.
// Format 1 did not store that, but its reports show it.
func (r *Reconciler) startCoverage(ctx context.Context, f flow.Flow) (*pb.ReconcileSchedule, error) {
	reports, err := r.Reports(ctx, f)
	if err != nil {
		return nil, err
	}
	from := r.Bus.Now().Add(-f.Reconcile.Lookback.Duration)
	for _, report := range reports { // newest first
		if from = report.From.AsTime(); len(report.Incomplete) == 0 {
			from = report.To.AsTime()
			break
		}
	}
	schedule, _, err := r.schedules.Change(ctx, storedKey("schedule", f), func(s *pb.ReconcileSchedule) bool {
		unknown := s.ComparedUntil == nil
		if unknown {
			s.ComparedUntil = timestamppb.New(from)
		}
		return unknown
	})
	return schedule, err
}

// extendCoverage stores the end of a complete reconciliation.
func (r *Reconciler) extendCoverage(ctx context.Context, f flow.Flow, until time.Time) error {
	_, _, err := r.schedules.Change(ctx, storedKey("schedule", f), func(s *pb.ReconcileSchedule) bool {
		further := until.After(s.ComparedUntil.AsTime())
		if further {
			s.ComparedUntil = timestamppb.New(until)
		}
		return further
	})
	return err
}
