package watchdog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// reconciling limits the flows that one watchdog reconciles at once.
var reconciling = fair.Limits{Shared: 32, Reserve: 8, Little: 1}

// A scheduler starts the daily reconciliations, each on a goroutine of its own.
type scheduler struct {
	*watchdog
	// schedules saves a read for each flow in each pass. One that is out of date can only make a flow seem due.
	schedules map[[2]string]*pb.ReconcileSchedule
	slots     *fair.Budget
	started   sync.Map // the flows that are running, or wait for a slot
	running   sync.WaitGroup

	mu       sync.Mutex
	failures map[[2]string]failedDay
}

// A failedDay is a flow's reconciliation that stored no report. It counts until some watchdog finishes a day.
type failedDay struct {
	doneFor time.Time
	err     error
}

func (w *watchdog) reconcileDaily(ctx context.Context) {
	s := &scheduler{
		watchdog: w, schedules: map[[2]string]*pb.ReconcileSchedule{}, slots: fair.NewBudget(reconciling),
		failures: map[[2]string]failedDay{},
	}
	defer s.running.Wait()
	w.repeat(ctx, "reconcile", w.alerting("reconcile", s.startDue))
}

// startDue gives every flow a schedule, so that one which gets `reconcile` later knows when it first started.
func (s *scheduler) startDue(ctx context.Context, c *config.Config) (err error) {
	for _, shop := range c.Shops {
		for _, used := range c.FlowsOf(shop) {
			f := flow.Flow{Flow: used, Shop: shop, Config: c}
			failure := s.startIfDue(ctx, f)
			if err = errors.Join(err, failure, s.failureOf(f)); failure != nil && !errors.Is(failure, kv.ErrUnreadable) {
				return err // the other flows would wait for NATS or the index as long
			}
		}
	}
	return err
}

func (s *scheduler) startIfDue(ctx context.Context, f flow.Flow) error {
	name, now := [2]string{f.Shop.ID(), f.ID()}, s.Bus.Now()
	if known := s.schedules[name]; known != nil && !due(f, known, now) {
		return nil
	}
	schedule, err := s.reconciler.EnsureSchedule(ctx, f)
	if err != nil {
		return err
	}
	if s.schedules[name] = schedule; !due(f, schedule, now) {
		return nil
	}
	if _, already := s.started.LoadOrStore(name, true); already {
		return nil
	}
	s.running.Go(func() {
		defer s.started.Delete(name)
		slot, err := s.slots.Acquire(ctx, f.Shop.ID(), 1)
		if err != nil {
			return
		}
		defer slot.Release()
		if err := s.reconciler.RunDaily(ctx, f); err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.failures[name] = failedDay{schedule.DoneFor.AsTime(), err}
		}
	})
	return nil
}

func (s *scheduler) failureOf(f flow.Flow) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := [2]string{f.Shop.ID(), f.ID()}
	last := s.failures[name]
	if last.err == nil || f.Reconcile == nil || !last.doneFor.Equal(s.schedules[name].DoneFor.AsTime()) {
		return nil
	}
	return fmt.Errorf("flow %s of %s: %w", f.Name, f.Shop.Slug, last.err)
}

func due(f flow.Flow, schedule *pb.ReconcileSchedule, now time.Time) bool {
	if f.Reconcile == nil {
		return false
	}
	_, isDue := reconcile.Due(f, schedule, now)
	return isDue
}

// checkRestoredRuns compares the runs that came out of a backup with their platforms' lists.
func (w *watchdog) checkRestoredRuns(ctx context.Context) {
	check := w.reconciler.NewRestoreCheck()
	w.untilDone(ctx, "check the restored runs", func(ctx context.Context) (bool, error) {
		return check.Pass(ctx, w.Config.Get())
	})
}
