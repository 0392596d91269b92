// Package waker takes sleeping runs on. They have no job, so nothing else would.
//
// The index only points at runs. Each is woken on its record in the ledger, by compare-and-swap, so any number of
// wakers may work at once.
package waker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// tick is how late a run may wake.
const tick = time.Second

// width is enough writes at once to share their syncs.
var width = fair.Limits{Shared: 128, Reserve: 32, Little: 4}

// A Waker belongs to one watchdog. WakeDue and WakeOutdated may run side by side, but neither beside itself.
type Waker struct {
	monitor.Stores
	Log zerolog.Logger

	places *fair.Budget
	mu     sync.Mutex // guards failures
	// failures holds the runs that WakeDue could not wake, so that it does not try them at each tick.
	failures map[string]failure
	// applied is the config that WakeOutdated last went through without a failure.
	applied *config.Config
	// outdated holds since when each wait has differed from the config.
	outdated map[index.Wait]time.Time
}

type failure struct {
	err     error
	retryAt time.Time
}

// New returns a Waker that has woken nothing yet.
func New(s monitor.Stores, log zerolog.Logger) *Waker {
	return &Waker{Stores: s, Log: log, places: fair.NewBudget(width), failures: map[string]failure{}}
}

// Pause is the time between two calls of WakeDue.
func Pause(c *config.Config) time.Duration {
	if canSleep(c) {
		return min(tick, c.Watchdog.Every.Duration)
	}
	return c.Watchdog.Every.Duration
}

func canSleep(c *config.Config) bool {
	for _, f := range c.Flows {
		if slices.ContainsFunc(f.Steps, func(s *config.Step) bool { return s.Wait != nil || s.Approve != nil || s.Once != nil }) {
			return true
		}
	}
	return false
}

// WakeDue wakes the runs whose time has come, and those whose `once` value is no longer being written.
// It goes on after a failure, and returns one.
func (w *Waker) WakeDue(ctx context.Context, c *config.Config) error {
	err := fair.Pass[index.Sleeper]{
		Shops: len(c.Shops), Every: Pause(c), ShopOf: func(s index.Sleeper) string { return s.Shop },
		List: func() ([]index.Sleeper, error) { return w.ready(ctx, c) },
		Work: func(_ string, sleepers []index.Sleeper) error {
			w.noteFailures(c, sleepers, w.wakeAll(ctx, c, sleepers))
			return nil
		},
	}.Run()
	for _, last := range w.failures {
		err = cmp.Or(err, last.err)
	}
	return err
}

// ready lists the runs to wake now, and forgets the failures of those that need no waking any more.
func (w *Waker) ready(ctx context.Context, c *config.Config) (ready []index.Sleeper, _ error) {
	if _, err := w.Index.CatchUpInTurn(ctx); err != nil {
		return nil, err
	}
	now := w.Bus.Now()
	due, err := w.Index.Due(ctx, now)
	if err != nil {
		return nil, err
	}
	released, err := w.Index.Released(ctx)
	if err != nil {
		return nil, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	failures := map[string]failure{}
	for _, s := range slices.Concat(due, released) {
		if !hasStep(c, s.Wait) { // WakeOutdated decides, since this process may have the older config
			continue
		}
		last, failed := w.failures[s.ID]
		if failed {
			failures[s.ID] = last
		}
		if !last.retryAt.After(now) {
			ready = append(ready, s)
		}
	}
	w.failures = failures
	return ready, nil
}

func (w *Waker) noteFailures(c *config.Config, tried []index.Sleeper, failed map[string]error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range tried {
		pause := tick
		if _, again := w.failures[s.ID]; again {
			pause = c.Watchdog.Every.Duration
		}
		if delete(w.failures, s.ID); failed[s.ID] != nil {
			w.failures[s.ID] = failure{failed[s.ID], w.Bus.Now().Add(pause)}
		}
	}
}

func hasStep(c *config.Config, wait index.Wait) bool {
	f, ok := flow.Find(c, wait.Shop, wait.Flow)
	return ok && f.StepByID(wait.Step) != nil
}

// WakeOutdated wakes the runs that sleep at a step which the config has changed or lost. It does so at once when c is
// new and has the flow. Otherwise the runs may be ahead of this process, and a reload is given time to reach it.
func (w *Waker) WakeOutdated(ctx context.Context, c *config.Config) error {
	if err := w.Index.CatchUp(ctx); err != nil {
		return err
	}
	waits, err := w.Index.Waits(ctx)
	if err != nil {
		return err
	}
	now, outdated := w.Bus.Now(), map[index.Wait]time.Time{}
	for _, wait := range waits {
		f, hasFlow := flow.Find(c, wait.Shop, wait.Flow)
		if hasStep(c, wait.Wait) && f.WaitDefinition(f.StepByID(wait.Step)) == wait.Definition {
			continue
		}
		since := cmp.Or(w.outdated[wait.Wait], now)
		outdated[wait.Wait] = since
		if hasFlow && c != w.applied || now.Sub(since) >= bus.ReloadGrace*w.Bus.Settings.AckWait.Duration {
			err = cmp.Or(err, w.wakeAt(ctx, c, wait.Wait))
		}
	}
	if w.outdated = outdated; err == nil {
		w.applied = c
	}
	return err
}

func (w *Waker) wakeAt(ctx context.Context, c *config.Config, wait index.Wait) error {
	sleepers, err := w.Index.SleepingAt(ctx, wait)
	w.Log.Info().Str("shop", wait.Shop).Str("flow", wait.Flow).Str("step", wait.Step).Int("runs", len(sleepers)).
		Msg("waking the runs that sleep at a step which was changed or removed")
	for _, failed := range w.wakeAll(ctx, c, sleepers) {
		err = failed
	}
	return err
}

// wakeAll returns the failures by run.
func (w *Waker) wakeAll(ctx context.Context, c *config.Config, sleepers []index.Sleeper) map[string]error {
	var (
		waking sync.WaitGroup
		mu     sync.Mutex
		failed = map[string]error{}
	)
	fail := func(id string, err error) {
		mu.Lock()
		defer mu.Unlock()
		failed[id] = err
	}
	for _, s := range sleepers {
		place, err := w.places.Acquire(ctx, s.Shop, 1)
		if err != nil {
			fail(s.ID, err)
			break
		}
		waking.Go(func() {
			defer place.Release()
			if err := w.wake(ctx, c, s); err != nil {
				fail(s.ID, err)
			}
		})
	}
	waking.Wait()
	return failed
}

// wake leaves alone a run that has left the wait at which the index saw it. A shop that is being moved sleeps on, since
// what its runs wait for may have come, and be applied last.
func (w *Waker) wake(ctx context.Context, c *config.Config, s index.Sleeper) error {
	if err := w.Ledger.CheckNotMoving(ctx, s.Shop); errors.As(err, new(run.NotAllowedError)) {
		return nil
	} else if err != nil {
		return err
	}
	_, err := w.Ledger.Change(ctx, s.ID, func(r *pb.Run) error {
		if r.Wait == nil || r.Wait.Step != s.Step || r.Wait.Definition != s.Definition {
			return ledger.ErrUnchanged
		}
		before := proto.CloneOf(r)
		if run.Wake(r, flow.PlanOf(c, r), w.Ledger.Now()); proto.Equal(before, r) {
			return ledger.ErrUnchanged
		}
		return nil
	})
	return kv.IgnoreNotFound(err)
}
