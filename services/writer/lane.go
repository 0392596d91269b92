package writer

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/stack"
	"github.com/motlan/motlan/internal/store/bus"
)

// retryBusAfter is the pause before NATS is asked again for something that failed.
const retryBusAfter = 500 * time.Millisecond

// A route is a lane's destination under the config in force.
type route struct {
	to      *config.Destination
	limiter *limiter.Limiter
}

// A lane pulls one shop's jobs for one destination. Only the lanes of a channel share anything: its limiter.
type lane struct {
	*writer
	name    bus.Lane
	route   atomic.Pointer[route]
	working atomic.Int64
	probes  *probes
	wakeUp  chan struct{}
	running context.Context
	stop    context.CancelFunc
	// drained says that no job is known to wait in the queue.
	drained atomic.Bool
	// direct has each *direct by its run's id.
	direct sync.Map
}

func (w *writer) startLane(ctx context.Context, name bus.Lane, r *route) *lane {
	l := &lane{writer: w, name: name, probes: newProbes(), wakeUp: make(chan struct{}, 1)}
	l.route.Store(r)
	ctx, l.stop = context.WithCancel(ctx)
	l.running = ctx
	w.busy.Go(func() {
		w.Health.Progress(name.Consumer(), health.LoopTimeout)
		defer w.Health.Idle(name.Consumer())
		for failing := false; ctx.Err() == nil; {
			began := time.Now()
			err := l.serve(ctx, l.route.Load())
			if err == nil || ctx.Err() != nil {
				continue
			}
			if !failing || time.Since(began) > time.Minute { // once for an outage, not once for each try
				w.Log.Warn().Err(err).Str("shop", name.Shop).Str("destination", name.Destination).Msg("cannot pull jobs")
			}
			failing = true
			retry.Sleep(ctx, retryBusAfter)
		}
	})
	return l
}

func (l *lane) reroute(r *route) {
	l.route.Store(r)
	l.wake()
}

func (l *lane) wake() {
	select {
	case l.wakeUp <- struct{}{}:
	default:
	}
}

// serve pulls until the route changes. It pulls only for free workers, since a job's ack wait runs from
// its delivery, and not at all while the gate is shut, so waiting costs nothing.
func (l *lane) serve(ctx context.Context, r *route) error {
	queue, err := l.Jobs.Queue(ctx, l.name, r.to.Retry.Attempts)
	if err == nil {
		err = r.limiter.Refresh(ctx)
	}
	for err == nil && ctx.Err() == nil && l.route.Load() == r {
		capacity := r.limiter.Capacity(l.name.Shop)
		if !capacity.BreakerIsOpen {
			l.probes.forget()
		}
		if free := capacity.Room - int(l.working.Load()); free > 0 {
			if capacity.BreakerIsOpen && l.startNewest(ctx, queue) {
				continue
			}
			if err = queue.Pull(ctx, free, func(job bus.Job) { l.drained.Store(job.Behind == 0); l.start(ctx, job) }); err == nil {
				l.Health.Progress(l.name.Consumer(), health.LoopTimeout)
			}
			continue
		}
		var outdated <-chan time.Time
		if capacity.For > 0 {
			outdated = time.After(capacity.For)
		}
		l.Health.Idle(l.name.Consumer())
		select {
		case <-ctx.Done():
		case <-l.wakeUp:
		case <-capacity.Changed:
		case <-outdated:
		}
		l.Health.Progress(l.name.Consumer(), health.LoopTimeout)
	}
	return err
}

// startNewest starts the newest order's job ahead of its delivery, if it is that order's turn to probe.
func (l *lane) startNewest(ctx context.Context, queue bus.Queue) bool {
	if !l.probes.wantNewest() {
		return false
	}
	tail, _ := queue.Tail(ctx) // without it, the oldest probes again
	job, found := l.probes.pickNewest(tail)
	if job.Lane = l.name; found {
		l.start(ctx, job)
	}
	return found
}

func (l *lane) start(ctx context.Context, job bus.Job) {
	l.working.Add(1)
	t := l.newTask(job, sync.OnceFunc(func() {
		l.working.Add(-1)
		l.wake()
	}))
	l.busy.Go(func() {
		defer t.freeWorker()
		stack.Reserve()
		t.run(ctx, func(ctx context.Context) error {
			l.awaitDirect(t)
			return t.work(ctx)
		})
	})
}

func (l *lane) newTask(job bus.Job, freeWorker func()) *task {
	t := &task{writer: l.writer, probes: l.probes, job: job, limiter: l.route.Load().limiter, freeWorker: freeWorker}
	t.evaluating.Context = context.Background()
	return t
}
