// Package watchdog makes sure that nothing fails unnoticed. It runs the loops of the packages below it: checker
// fires and resolves alerts, notifier tells people, waker takes sleeping runs on, repair deals with stuck runs,
// and retention trims old records.
//
// Any number of copies may run. They decide through compare-and-swap, and send through one outbox.
package watchdog

import (
	"context"
	"sync"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/poll"
	"github.com/motlan/motlan/internal/reconcile"
	"github.com/motlan/motlan/services/watchdog/checker"
	"github.com/motlan/motlan/services/watchdog/notifier"
	"github.com/motlan/motlan/services/watchdog/repair"
	"github.com/motlan/motlan/services/watchdog/retention"
	"github.com/motlan/motlan/services/watchdog/waker"
)

// Options is what the watchdog needs.
type Options struct {
	monitor.Stores
	Config *config.Live
	Caller *destination.Client
	// Services names the others, which must all answer a health probe for the heartbeat to go on.
	Services []string
	// Hold is waited for before each pass.
	Hold    health.Hold
	Metrics *metrics.Meter
	Log     zerolog.Logger
}

type watchdog struct {
	Options
	checker    *checker.Checker
	notifier   *notifier.Notifier
	sweeper    *repair.Sweeper
	waker      *waker.Waker
	reconciler *reconcile.Reconciler
	poller     *poll.Poller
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
	var loops sync.WaitGroup
	loops.Go(func() { w.readDeadLetters(ctx) })
	loops.Go(func() { w.sendNotices(ctx) })
	for name, pass := range map[string]task{
		"check the alerts": w.alerting("alerts", w.checker.Pass), "sweep": w.alerting("sweep", w.sweeper.Sweep),
		"apply the config to sleeping runs":    w.alerting("reload", w.waker.WakeOutdated),
		"move the notices of removed channels": w.notifier.NewMover().Pass,
	} {
		pass = w.tracked(name, pass)
		loops.Go(func() { w.repeat(ctx, name, pass) })
	}
	wake := w.tracked("wake runs", w.alerting("wake", w.waker.WakeDue))
	loops.Go(func() { w.repeatAfter(ctx, "wake runs", waker.Pause, wake) })
	tell := w.tracked("tell of changes and approvals", w.alerting("notices", w.notifier.Pending))
	loops.Go(func() { w.repeatAfter(ctx, "tell of changes and approvals", notifier.Pause, tell) })
	loops.Go(func() { w.untilDone(ctx, "tell of the new ledger", w.notifier.NewLedger) })
	loops.Go(func() { w.untilDone(ctx, "tell of damage to the store", w.notifier.Losses) })
	loops.Go(func() { w.checkRestoredRuns(ctx) })
	loops.Go(func() { w.backUpOnSchedule(ctx) })
	loops.Go(func() { w.reconcileDaily(ctx) })
	loops.Go(func() { w.pollSources(ctx) })
	trimmer := retention.Trimmer{Stores: o.Stores}
	loops.Go(func() { w.repeat(ctx, "trim", w.alerting("retention", trimmer.Trim)) })
	if !o.Bus.Embedded() { // a process tells of its own server
		loops.Go(func() { w.checker.WatchBus(ctx, o.Config) })
	}
	loops.Go(func() { w.repeat(ctx, "send the heartbeat", w.heartbeat) })
	loops.Wait()
	return nil
}

func open(ctx context.Context, o Options) (_ *watchdog, err error) {
	w := &watchdog{Options: o}
	w.notifier = &notifier.Notifier{Stores: o.Stores, Config: o.Config, Client: o.Caller, Metrics: o.Metrics, Log: o.Log}
	w.checker = &checker.Checker{Stores: o.Stores, Checks: check.All(), Send: w.notifier.Send, Log: o.Log}
	w.sweeper = &repair.Sweeper{Stores: o.Stores, Log: o.Log}
	w.waker = waker.New(o.Stores, o.Log)
	if w.poller, err = poll.Open(ctx, o.Stores, o.Caller, o.Log); err != nil {
		return nil, err
	}
	w.reconciler, err = reconcile.Open(ctx, o.Stores, o.Caller, o.Log)
	return w, err
}
