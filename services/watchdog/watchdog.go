// Package watchdog makes sure that nothing fails in silence. It tells people of dead letters, raises and
// clears alerts, and sweeps up what a crash left behind.
//
// Any number of copies may run. They decide through compare-and-swap, and send through one outbox.
package watchdog

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/internal/store/mirror"
	"github.com/motlan/motlan/services/watchdog/retention"
)

// Options is what the watchdog needs. Someone else runs the index's Follow.
type Options struct {
	Config *config.Live
	Bus    *bus.Bus
	Ledger *ledger.Ledger
	Index  *index.Index
	Gates  *gatestore.Store
	// Services names the others, which must all answer a pulse for the heartbeat to go on.
	Services []string
	Metrics  *metrics.Meter
	Log      zerolog.Logger
}

type watchdog struct {
	Options
	store      *alertstore.Store
	allGates   mirror.Gates
	client     *destination.Client
	reconciler *reconcile.Reconciler
	health     health.Tracker
	// hearing belongs to the loop that checks the alerts.
	hearing hearing
	// outage is when NATS was last found away under a `bus` alert, in Unix nanoseconds.
	outage atomic.Int64
}

// Run watches until ctx ends.
func Run(ctx context.Context, o Options) error {
	w, err := open(ctx, o)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	defer w.client.Close()
	var loops sync.WaitGroup
	loops.Go(func() { w.persist(ctx, "read the dead letters", w.readDeadLetters) })
	loops.Go(func() { w.sendNotices(ctx) })
	for name, pass := range map[string]job{
		"check the alerts": w.duty("alerts", w.watch), "sweep": w.duty("sweep", newSweeper(w).sweep),
	} {
		pass = w.vital(name, pass)
		loops.Go(func() { w.repeat(ctx, name, pass) })
	}
	loops.Go(func() { w.untilDone(ctx, "tell of the new ledger", w.tellNewLedger) })
	loops.Go(func() { w.checkRestoredRuns(ctx) })
	loops.Go(func() { w.reconcileDaily(ctx) })
	trimmer := retention.Trimmer{Bus: o.Bus, Ledger: o.Ledger, Index: o.Index}
	loops.Go(func() { w.repeat(ctx, "trim", w.duty("retention", trimmer.Trim)) })
	loops.Go(func() { w.watchBus(ctx) })
	loops.Go(func() { w.repeat(ctx, "send the heartbeat", w.heartbeat) })
	loops.Wait()
	return nil
}

func open(ctx context.Context, o Options) (*watchdog, error) {
	store, err := alertstore.Open(ctx, o.Bus, o.Log)
	if err != nil {
		return nil, err
	}
	tokens, err := o.Bus.Store(ctx, bus.Tokens)
	if err != nil {
		return nil, err
	}
	w := &watchdog{Options: o, store: store, allGates: mirror.OfGates(o.Bus), client: destination.NewClient(tokens, o.Bus.Now)}
	w.reconciler, err = reconcile.Open(ctx, reconcile.Options{
		Bus: o.Bus, Ledger: o.Ledger, Index: o.Index, Gates: o.Gates, Caller: w.client, Log: o.Log,
	})
	return w, err
}
