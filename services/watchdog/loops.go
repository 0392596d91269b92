package watchdog

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/retry"
)

const (
	// retryAfter is the pause before work that NATS refused is tried again.
	retryAfter = time.Second
	// longestPass allows for a sweep that has tens of thousands of runs to kill.
	longestPass = 5 * time.Minute
)

// A task is done once in each pass, under one reading of the config.
type task func(context.Context, *config.Config) error

// tracked makes the heartbeat depend on a task: it stops while the task fails or hangs.
func (w *watchdog) tracked(name string, do task) task {
	w.health.Progress(name, longestPass)
	return func(ctx context.Context, c *config.Config) error {
		err, within := do(ctx, c), c.Watchdog.Every.Duration+longestPass
		if err != nil {
			within = 0
		}
		w.health.Progress(name, within)
		return err
	}
}

// alerting fires the `watchdog` alert while a task keeps failing. Of a task that is done more often than
// watchdog.every, it records only that often, and when the task starts or stops failing.
func (w *watchdog) alerting(name string, do task) task {
	var (
		recorded time.Time
		failing  bool
	)
	return func(ctx context.Context, c *config.Config) error {
		failure := do(ctx, c)
		if failing == (failure != nil) && time.Since(recorded) < c.Watchdog.Every.Duration {
			return failure
		}
		recorded, failing = time.Now(), failure != nil
		return cmp.Or(failure, w.checker.RecordTask(ctx, c, name, failure))
	}
}

// repeat does a task now, after each watchdog.every, and after each reload.
func (w *watchdog) repeat(ctx context.Context, name string, do task) {
	w.repeatAfter(ctx, name, func(c *config.Config) time.Duration { return c.Watchdog.Every.Duration }, do)
}

// repeatAfter is repeat with another pause. It logs only the first of several failures in a row.
func (w *watchdog) repeatAfter(ctx context.Context, name string, pause func(*config.Config) time.Duration, do task) {
	for failing := false; w.Hold.Wait(ctx) == nil && ctx.Err() == nil; {
		c, reloaded := w.Config.Watch()
		err := do(ctx, c)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn().Err(err).Msgf("cannot %s; trying again at each pass", name)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-reloaded:
		case <-time.After(pause(c)):
		}
	}
}

// keepReading starts a reader again whenever NATS has ended it.
func (w *watchdog) keepReading(ctx context.Context, name string, read func(context.Context) error) {
	log := w.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	defer w.health.Idle(name)
	retry.Until(ctx, retryAfter, func() (done bool) {
		w.health.Idle(name)
		err := read(ctx)
		if ctx.Err() != nil {
			return true
		}
		if w.health.Progress(name, 0); w.Bus.Conn.IsConnected() { // otherwise the `bus` alert tells of it
			log.Warn().Err(err).Msgf("cannot %s; trying again", name)
		}
		return false
	})
}

// The pauses between the tries of a task that is done once.
const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// untilDone repeats try until it reports that it is done. It logs only the first of several failures in a row.
func (w *watchdog) untilDone(ctx context.Context, name string, try func(context.Context) (done bool, err error)) {
	for pause, failing := firstPause, false; ; pause = min(pause*3/2, longestPause) {
		done, err := try(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn().Err(err).Msgf("cannot %s; trying again", name)
		}
		if failing = err != nil; done && !failing || !retry.Sleep(ctx, pause) {
			return
		}
	}
}

// sendNotices keeps one goroutine for each channel, so that a channel that is down delays no other.
func (w *watchdog) sendNotices(ctx context.Context) {
	var channels sync.WaitGroup
	defer channels.Wait()
	for ctx.Err() == nil {
		c, reloaded := w.Config.Watch()
		untilReload, stop := context.WithCancel(ctx)
		for _, to := range alert.AllChannels(c) {
			serve := func(ctx context.Context) error { return w.notifier.Serve(ctx, c, to) }
			channels.Go(func() { w.keepReading(untilReload, "read the notices for "+to.Name, serve) })
		}
		select {
		case <-ctx.Done():
		case <-reloaded:
		}
		stop()
	}
}
