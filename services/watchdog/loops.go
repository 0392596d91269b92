package watchdog

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
)

const (
	// retryAfter is the pause before work that NATS refused is tried again.
	retryAfter = time.Second
	// longestPass allows for a sweep that has tens of thousands of runs to kill.
	longestPass = 5 * time.Minute
)

// A job is done once in each pass, under one reading of the config.
type job func(context.Context, *config.Config) error

// vital makes the heartbeat depend on a job: it stops while the job fails or hangs.
func (w *watchdog) vital(name string, do job) job {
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

// repeat does a job now, after each watchdog.every, and after each reload. It logs only the first
// of several failures in a row.
func (w *watchdog) repeat(ctx context.Context, name string, do job) {
	for failing := false; ctx.Err() == nil; {
		c, reloaded := w.Config.Watch()
		err := do(ctx, c)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn().Err(err).Msgf("cannot %s; trying again at each pass", name)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
		case <-reloaded:
		case <-time.After(c.Watchdog.Every.Duration):
		}
	}
}

// persist starts a reader again whenever NATS has ended it.
func (w *watchdog) persist(ctx context.Context, name string, read func(context.Context) error) {
	log := w.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Minute})
	defer w.health.Idle(name)
	for ctx.Err() == nil {
		w.health.Idle(name)
		err := read(ctx)
		if ctx.Err() != nil {
			return
		}
		if w.health.Progress(name, 0); w.Bus.Conn.IsConnected() { // else the bus alert says it once for all
			log.Warn().Err(err).Msgf("cannot %s; trying again", name)
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryAfter):
		}
	}
}
