package watchdog

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/retry"
)

// The pauses between the tries of a task that is done once.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// untilDone repeats a task until it reports that it is done. It logs only the first of several failures in a row.
func (w *watchdog) untilDone(ctx context.Context, name string, task func(context.Context) (done bool, err error)) {
	for pause, failing := firstPause, false; ; pause = min(pause*3/2, longestPause) {
		done, err := task(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn().Err(err).Msgf("cannot %s; trying again", name)
		}
		if failing = err != nil; done && !failing || !retry.Sleep(ctx, pause) {
			return
		}
	}
}

// tellNewLedger tells the technical channels of a start on an empty store, which may be the wrong one.
func (w *watchdog) tellNewLedger(ctx context.Context) (done bool, err error) {
	at, err := w.Bus.UnannouncedNewLedger(ctx)
	if err != nil || at == nil {
		return true, err
	}
	if err := w.store.Publish(ctx, notice.For(w.Config.Get(), nil).NewLedger(at.AsTime())); err != nil {
		return false, err
	}
	return true, w.Bus.MarkNewLedgerAnnounced(ctx)
}

// checkRestoredRuns compares the runs that came out of a backup with their platforms' lists.
func (w *watchdog) checkRestoredRuns(ctx context.Context) {
	check := w.reconciler.NewRestoreCheck()
	w.untilDone(ctx, "check the restored runs", func(ctx context.Context) (bool, error) {
		return check.Pass(ctx, w.Config.Get())
	})
}
