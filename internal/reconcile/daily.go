package reconcile

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// dailyWithin is how long the lists of a daily reconciliation may take.
	dailyWithin = time.Hour
	// holdFor is how many ack waits pass before a dead watchdog's reconciliation is taken over.
	holdFor = 6
)

// Enrol returns a flow's schedule, and stores what of it is not known yet.
func (r *Reconciler) Enrol(ctx context.Context, f flow.Flow) (*pb.ReconcileSchedule, error) {
	schedule, err := r.noteFirstStart(ctx, f)
	if err != nil || f.Reconcile == nil || schedule.ComparedUntil != nil {
		return schedule, err
	}
	return r.startCoverage(ctx, f)
}

func (r *Reconciler) noteFirstStart(ctx context.Context, f flow.Flow) (*pb.ReconcileSchedule, error) {
	key, first := storedKey("schedule", f), r.Bus.Now()
	if schedule, _, err := r.schedules.Get(ctx, key); !errors.Is(err, kv.ErrNotFound) {
		return schedule, err
	}
	// The flow may have run before any watchdog did.
	if err := r.Index.CatchUp(ctx); err != nil {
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

// Due returns when a flow's daily reconciliation last fell due, and whether it still waits for a watchdog.
func Due(f flow.Flow, s *pb.ReconcileSchedule, now time.Time) (time.Time, bool) {
	due, owed := calendar.DailyDue(f.Shop, f.Reconcile.At, s.FirstStart.AsTime(), s.DoneFor.AsTime(), now)
	return due, owed && !now.Before(s.HeldUntil.AsTime())
}

// RunDaily reconciles an enrolled flow if that is due and no other watchdog is at it.
// The day counts as done only once its report is stored.
func (r *Reconciler) RunDaily(ctx context.Context, f flow.Flow) error {
	h := hold{r, storedKey("schedule", f), rand.Text(), holdFor * r.Bus.Settings.AckWait.Duration}
	var due time.Time
	var taken bool
	_, _, err := r.schedules.Change(ctx, h.key, func(s *pb.ReconcileSchedule) bool {
		if due, taken = Due(f, s, r.Bus.Now()); taken {
			h.extend(s)
		}
		return taken
	})
	if err != nil || !taken {
		return err
	}
	stop := h.keep(ctx)
	_, err = r.Run(ctx, Request{Flow: f, Within: dailyWithin})
	stop()
	return errors.Join(err, h.change(context.WithoutCancel(ctx), func(s *pb.ReconcileSchedule) {
		if s.Holder, s.HeldUntil = "", nil; err == nil {
			s.DoneFor = timestamppb.New(due)
		}
	}))
}

// A hold is one watchdog's claim on a flow's daily reconciliation.
type hold struct {
	*Reconciler
	key, holder string
	span        time.Duration
}

func (h hold) extend(s *pb.ReconcileSchedule) {
	s.Holder, s.HeldUntil = h.holder, timestamppb.New(h.Bus.Now().Add(h.span))
}

// change edits the schedule, unless another watchdog has taken over.
func (h hold) change(ctx context.Context, edit func(*pb.ReconcileSchedule)) error {
	_, _, err := h.schedules.Change(ctx, h.key, func(s *pb.ReconcileSchedule) bool {
		held := s.Holder == h.holder
		if held {
			edit(s)
		}
		return held
	})
	return err
}

// keep extends the hold until stop is called.
func (h hold) keep(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(h.span / 4):
				_ = h.change(ctx, h.extend) // at worst a second watchdog reads the lists too
			}
		}
	})
	return func() { cancel(); keeping.Wait() }
}
