package reconcile

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/lease"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// dailyTimeout is how long the lists of a daily reconciliation may take.
	dailyTimeout = time.Hour
	// leaseAckWaits is how many ack waits pass before a dead watchdog's reconciliation is taken over.
	leaseAckWaits = 6
)

// EnsureSchedule returns a flow's schedule, and first stores any field that it lacks.
func (r *Reconciler) EnsureSchedule(ctx context.Context, f flow.Flow) (*pb.ReconcileSchedule, error) {
	schedule, err := r.storeFirstStart(ctx, f)
	if err != nil || f.Reconcile == nil || schedule.ComparedUntil != nil {
		return schedule, err
	}
	return r.startCoverage(ctx, f)
}

func (r *Reconciler) storeFirstStart(ctx context.Context, f flow.Flow) (*pb.ReconcileSchedule, error) {
	key := storedKey("schedule", f)
	if schedule, _, err := r.schedules.Get(ctx, key); !errors.Is(err, kv.ErrNotFound) {
		return schedule, err
	}
	first, err := r.indexedUnder(ctx, f.Config) // the flow may have run before any watchdog did
	if err != nil {
		return nil, err
	}
	if opened, err := r.Index.FirstOpened(ctx, f.Shop.ID(), f.ID()); err != nil {
		return nil, err
	} else if !opened.IsZero() && opened.Before(first) {
		first = opened
	}
	schedule, _, err := r.schedules.Change(ctx, key, func(s *pb.ReconcileSchedule) bool {
		unknown := s.FirstStart == nil
		if unknown {
			s.FirstStart = timestamppb.New(first)
		}
		return unknown
	})
	return schedule, err
}

// A catchUp is a time up to which the index had every run, while a config was in force.
type catchUp struct {
	config *config.Config
	at     time.Time
}

// indexedUnder waits for the index once for each config, and not once for each of its hundreds of flows.
func (r *Reconciler) indexedUnder(ctx context.Context, c *config.Config) (time.Time, error) {
	if last := r.caughtUp.Load(); last != nil && last.config == c {
		return last.at, nil
	}
	at := r.Bus.Now()
	err := r.Index.CatchUp(ctx)
	if err == nil {
		r.caughtUp.Store(&catchUp{c, at})
	}
	return at, err
}

// Due returns when a flow's daily reconciliation last fell due, and whether it still waits for a watchdog.
func Due(f flow.Flow, s *pb.ReconcileSchedule, now time.Time) (time.Time, bool) {
	due, pending := calendar.DailyDue(f.Shop, f.Reconcile.At, s.FirstStart.AsTime(), s.DoneFor.AsTime(), now)
	return due, pending && !now.Before(s.HeldUntil.AsTime())
}

// RunDaily reconciles a flow that has a schedule, if it is due and no other watchdog holds its lease.
// The day counts as done only once its report is stored.
func (r *Reconciler) RunDaily(ctx context.Context, f flow.Flow) error {
	l := lease.New(r.schedules, storedKey("schedule", f), leaseAckWaits*r.Bus.Settings.AckWait.Duration, r.Bus.Now)
	var due time.Time
	acquired, err := l.Acquire(ctx, func(s *pb.ReconcileSchedule) (free bool) {
		due, free = Due(f, s, r.Bus.Now())
		return free
	})
	if err != nil || !acquired {
		return err
	}
	_, stop := l.KeepRenewed(ctx) // at worst a second process does the work too
	_, err = r.Run(ctx, Request{Flow: f, Within: dailyTimeout})
	stop()
	return errors.Join(err, l.Release(context.WithoutCancel(ctx), func(s *pb.ReconcileSchedule) {
		if err == nil {
			s.DoneFor = timestamppb.New(due)
		}
	}))
}

// startCoverage stores the time from which a flow's orders have not been compared, so that an outage leaves no gap.
// Format 1 does not store that time, so it is taken from the reports.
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
