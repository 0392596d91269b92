package app

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/monitor/metrics"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
)

// A process holds what the services share, from one start of the store to the next.
type process struct {
	*host
	bus       *bus.Bus
	reloading sync.Mutex
	follower  follower
	ledger    *ledger.Ledger
	index     *index.Index
	meter     *metrics.Meter

	loops         health.Trackers
	unreachableAt atomic.Pointer[time.Time] // when an outside server last failed to answer

	checkingOutside sync.Mutex
	outsideLog      zerolog.Logger // says a thing once an hour

	tasks   []func(context.Context) error
	closers []func() error
	group   *errgroup.Group
	// running ends with cancel, or when a task has failed.
	running context.Context
	cancel  context.CancelFunc
}

// launch starts the services on b, and takes b over. first, if set, runs before any of them is wired.
func (h *host) launch(ctx context.Context, b *bus.Bus, first func(*process, context.Context) error) (_ *process, err error) {
	p := &process{host: h, bus: b, meter: metrics.New(h.live, b.Conn.IsConnected)}
	ctx, p.cancel = context.WithCancel(ctx)
	p.group, p.running = errgroup.WithContext(ctx)
	p.outsideLog = h.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: time.Hour})
	if err = p.checkOutsideAtStart(ctx); err == nil && first != nil {
		err = first(p, ctx)
	}
	if err == nil {
		err = p.recoverStore(ctx)
	}
	if err == nil {
		err = p.wire(ctx)
	}
	if err != nil {
		_ = p.stop() // nothing runs yet
		return nil, err
	}
	if b.Embedded() { // the ledger's keys are then in this process
		p.tasks = append(p.tasks, p.countForHeap)
	}
	for _, task := range append(p.tasks, p.watchConnection) {
		p.group.Go(func() error { return task(p.running) })
	}
	if b.JobsInMemory() && !p.reviveJobs(p.running) {
		p.group.Go(func() error { return p.keepRevivingJobs(p.running) })
	}
	h.watcher.follow(p)
	return p, nil
}

// stop waits until every service has drained, closes the stores, and returns the first error of a task.
func (p *process) stop() error {
	p.cancel()
	err := p.group.Wait()
	for _, closer := range slices.Backward(p.closers) {
		_ = closer() // its service may have closed it already
	}
	p.bus.Close()
	return err
}

// watchConnection asks for a restart if the NATS client gives up, as it does after an error from the server that
// it does not know. It would never connect again.
func (p *process) watchConnection(ctx context.Context) error {
	conn := p.bus.Conn
	closed := conn.StatusChanged(nats.CLOSED)
	if !conn.IsClosed() {
		select {
		case <-ctx.Done():
		case <-closed:
		}
	}
	p.restartIfClosed()
	return nil
}

func (p *process) restartIfClosed() {
	if conn := p.bus.Conn; conn.IsClosed() {
		p.bus.RequestRestart(phrase.New("stall.connection_closed").Because(cmp.Or(conn.LastError(), nats.ErrConnectionClosed)))
	}
}
