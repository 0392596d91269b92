package watchdog

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxReconciling is how many flows one watchdog reconciles at once.
const maxReconciling = 32

// A planner starts the daily reconciliations, each on a goroutine of its own.
type planner struct {
	*watchdog
	// schedules saves a read for each flow in each pass. One that is out of date can only make a flow seem due.
	schedules map[[2]string]*pb.ReconcileSchedule
	slots     chan struct{}
	running   sync.WaitGroup

	mu     sync.Mutex
	lapses map[[2]string]lapse
}

// A lapse is a flow's reconciliation that stored no report. It stands until some watchdog gets a day done.
type lapse struct {
	doneFor time.Time
	err     error
}

func (w *watchdog) reconcileDaily(ctx context.Context) {
	p := &planner{
		watchdog: w, schedules: map[[2]string]*pb.ReconcileSchedule{}, slots: make(chan struct{}, maxReconciling),
		lapses: map[[2]string]lapse{},
	}
	defer p.running.Wait()
	w.repeat(ctx, "reconcile", w.duty("reconcile", p.startDue))
}

// startDue enrols every flow, so that one which gets `reconcile` later knows when it first started.
func (p *planner) startDue(ctx context.Context, c *config.Config) (err error) {
	for _, shop := range c.Shops {
		for _, used := range c.FlowsOf(shop) {
			f := flow.Flow{Flow: used, Shop: shop, Config: c}
			failure := p.startIfDue(ctx, f)
			if err = errors.Join(err, failure, p.lapseOf(f)); failure != nil && !errors.Is(failure, kv.ErrUnreadable) {
				return err // the other flows would wait for NATS or the index as long
			}
		}
	}
	return err
}

func (p *planner) startIfDue(ctx context.Context, f flow.Flow) error {
	name, now := [2]string{f.Shop.ID(), f.ID()}, p.Bus.Now()
	if known := p.schedules[name]; known != nil && !due(f, known, now) {
		return nil
	}
	schedule, err := p.reconciler.Enrol(ctx, f)
	if err != nil {
		return err
	}
	if p.schedules[name] = schedule; !due(f, schedule, now) {
		return nil
	}
	select {
	case <-ctx.Done():
	case p.slots <- struct{}{}:
		p.running.Go(func() {
			defer func() { <-p.slots }()
			if err := p.reconciler.RunDaily(ctx, f); err != nil {
				p.mu.Lock()
				defer p.mu.Unlock()
				p.lapses[name] = lapse{schedule.DoneFor.AsTime(), err}
			}
		})
	}
	return nil
}

func (p *planner) lapseOf(f flow.Flow) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := [2]string{f.Shop.ID(), f.ID()}
	last := p.lapses[name]
	if last.err == nil || f.Reconcile == nil || !last.doneFor.Equal(p.schedules[name].DoneFor.AsTime()) {
		return nil
	}
	return fmt.Errorf("flow %s of %s: %w", f.Name, f.Shop.Slug, last.err)
}

func due(f flow.Flow, schedule *pb.ReconcileSchedule, now time.Time) bool {
	if f.Reconcile == nil {
		return false
	}
	_, owed := reconcile.Due(f, schedule, now)
	return owed
}
