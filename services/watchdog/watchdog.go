// Package watchdog makes sure that nothing fails unnoticed. It runs the loops of the packages below it: checker
// fires and resolves alerts, notifier tells people, repair deals with stuck runs, and retention trims old records.
//
// Any number of copies may run. They decide through compare-and-swap, and send through one outbox.
package watchdog

import (
	"cmp"
	"context"
	"sync"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	"github.com/motlan/motlan/internal/store/mirror"
	"github.com/motlan/motlan/services/watchdog/checker"
	"github.com/motlan/motlan/services/watchdog/notifier"
	"github.com/motlan/motlan/services/watchdog/repair"
	"github.com/motlan/motlan/services/watchdog/retention"
)

// Options is what the watchdog needs. Someone else runs the index's Follow.
type Options struct {
	Config *config.Live
	Bus    *bus.Bus
	Ledger *ledger.Ledger
	Index  *index.Index
	Gates  *gatestore.Store
	// Services names the others, which must all answer a health probe for the heartbeat to go on.
	Services []string
	Metrics  *metrics.Meter
	Log      zerolog.Logger
}

type watchdog struct {
	Options
	checker    *checker.Checker
	notifier   *notifier.Notifier
	sweeper    *repair.Sweeper
	reconciler *reconcile.Reconciler
	health     health.Tracker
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
	defer w.notifier.Client.Close()
	var loops sync.WaitGroup
	loops.Go(func() { w.keepReading(ctx, "read the dead letters", w.readDeadLetters) })
	loops.Go(func() { w.sendNotices(ctx) })
	for name, pass := range map[string]task{
		"check the alerts": w.alerting("alerts", w.checker.Pass), "sweep": w.alerting("sweep", w.sweep),
	} {
		pass = w.tracked(name, pass)
		loops.Go(func() { w.repeat(ctx, name, pass) })
	}
	loops.Go(func() { w.untilDone(ctx, "tell of the new ledger", w.notifier.NewLedger) })
	loops.Go(func() { w.checkRestoredRuns(ctx) })
	loops.Go(func() { w.reconcileDaily(ctx) })
	trimmer := retention.Trimmer{Bus: o.Bus, Ledger: o.Ledger, Index: o.Index}
	loops.Go(func() { w.repeat(ctx, "trim", w.alerting("retention", trimmer.Trim)) })
	loops.Go(func() { w.checker.WatchBus(ctx, o.Config) })
	loops.Go(func() { w.repeat(ctx, "send the heartbeat", w.heartbeat) })
	loops.Wait()
	return nil
}

// sweep repairs stuck runs, and then tells of changed orders, for which no message is queued.
func (w *watchdog) sweep(ctx context.Context, c *config.Config) error {
	return cmp.Or(w.sweeper.Sweep(ctx, c), w.notifier.Changes(ctx, c))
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
	w := &watchdog{Options: o}
	w.notifier = &notifier.Notifier{
		Config: o.Config, Bus: o.Bus, Ledger: o.Ledger, Index: o.Index, Alerts: store,
		Client: drivers.NewClient(tokens, o.Bus.Now), Metrics: o.Metrics, Log: o.Log,
	}
	w.checker = checker.New(checker.Options{
		Stores: check.Stores{Bus: o.Bus, Index: o.Index, Gates: mirror.OfGates(o.Bus), Alerts: store},
		Ledger: o.Ledger, Send: w.notifier.Send, Log: o.Log,
	})
	w.sweeper = &repair.Sweeper{Bus: o.Bus, Ledger: o.Ledger, Index: o.Index, Gates: o.Gates, Log: o.Log}
	w.reconciler, err = reconcile.Open(ctx, reconcile.Options{
		Bus: o.Bus, Ledger: o.Ledger, Index: o.Index, Gates: o.Gates, Caller: w.notifier.Client, Log: o.Log,
	})
	return w, err
}
