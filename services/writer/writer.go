// Package writer performs steps: it reads a run, asks run.Next what to do, does it, and records the outcome.
//
// A lane pulls one destination's jobs (lane.go). A task handles one job (task.go), and its attempt makes the calls
// (attempt.go). A new run's first job may come from the classifier of the same process instead (direct.go).
package writer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/ledger"
)

// Jobs is the writer's side of the bus.
type Jobs interface {
	Queue(ctx context.Context, lane bus.Lane, attempts int) (bus.Queue, error)
	Limits(maxBody config.Size) bus.Limits
}

// Caller makes the calls; see destination.Client.
type Caller interface {
	Credential(context.Context, *config.Destination) (destination.Credential, *run.Reply)
	Expire(context.Context, *config.Destination, destination.Credential) (renewable bool)
	Send(context.Context, *destination.Request, destination.Credential) run.Reply
}

// Options is what a writer works with.
type Options struct {
	Config *config.Live
	Jobs   Jobs
	Ledger *ledger.Ledger
	Gates  *gatestore.Store
	Caller Caller
	// AckWait is the consumers' own.
	AckWait time.Duration
	Health  *health.Tracker
	// Hold is waited for before each attempt.
	Hold    health.Hold
	Metrics *metrics.Meter
	Log     zerolog.Logger
}

type writer struct {
	Options
	limiters *limiter.Limiters
	memory   *fair.Budget   // shared by lanes
	answers  *fair.Budget   // likewise
	busy     sync.WaitGroup // lanes and tasks
	hider    atomic.Pointer[configHider]

	mu    sync.RWMutex
	lanes map[bus.Lane]*lane
}

// Run serves every destination of the config in force until ctx ends, then finishes the calls in flight.
func Run(ctx context.Context, o Options) error {
	w := &writer{Options: o, limiters: limiter.New(o.Gates), memory: fair.NewBudget(runMemory), answers: fair.NewBudget(answerMemory)}
	defer w.limiters.Close()
	defer w.busy.Wait()
	defer w.setLanes(nil)
	o.Ledger.SetWriter(w)
	for {
		c, replaced := o.Config.Watch()
		w.setLanes(w.arrange(ctx, c, w.lanes))
		select {
		case <-ctx.Done():
			return nil
		case <-replaced:
		}
	}
}

func (w *writer) setLanes(lanes map[bus.Lane]*lane) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lanes = lanes
}

// arrange starts, updates and stops lanes to match c.
func (w *writer) arrange(ctx context.Context, c *config.Config, old map[bus.Lane]*lane) map[bus.Lane]*lane {
	lanes := map[bus.Lane]*lane{}
	for _, shop := range c.Shops {
		for _, to := range c.DestinationsOf(shop) {
			name := bus.Lane{Shop: shop.ID(), Destination: to.Name}
			route := &route{to, w.limiters.For(to)}
			if lanes[name] = old[name]; lanes[name] == nil {
				lanes[name] = w.startLane(ctx, name, route)
			} else {
				lanes[name].reroute(route)
			}
		}
	}
	for name, l := range old {
		if lanes[name] == nil {
			l.stop()
		}
	}
	return lanes
}
