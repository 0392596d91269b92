package app

import (
	"context"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/monitor/direct"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	watchEvery = 500 * time.Millisecond
	// calmTime must pass with no stall before people are told of the end, so that one that comes and goes is told once.
	calmTime = 2 * time.Second
)

// A watcher knows whether the process's work has stopped. /readyz asks it, and it tells people without the store.
type watcher struct {
	alarm *direct.Alarm
	log   zerolog.Logger
	// patience is with the loops. Only watchWork uses it.
	patience patience

	mu      sync.Mutex
	process *process                 // nil during a restart
	stalls  map[string]phrase.Phrase // by what found them
	lastAt  time.Time                // when there last was one
}

// ready reports whether an order could be stored and written now.
func (w *watcher) ready() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.stalls) == 0
}

// restarting is a stall until follow is called.
func (w *watcher) restarting(why phrase.Phrase) {
	w.mu.Lock()
	w.process = nil
	w.mu.Unlock()
	w.record("restart", why)
}

// follow turns to services that have just started.
func (w *watcher) follow(p *process) {
	w.mu.Lock()
	w.process = p
	w.mu.Unlock()
	why, _ := p.stall(p.running)
	w.record("work", why)
	w.record("restart", phrase.Phrase{})
}

func (w *watcher) current() *process {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.process
}

// record takes what one finder has found: why work has stopped, or the zero Phrase.
func (w *watcher) record(finder string, why phrase.Phrase) {
	w.mu.Lock()
	defer w.mu.Unlock()
	now := time.Now()
	if len(w.stalls) > 0 || !why.IsZero() {
		w.lastAt = now
	}
	if !why.IsZero() {
		if w.stalls[finder] = why; w.alarm.Fire(now, why) {
			w.log.Error().Stringer("reason", why).Msg("work has stopped")
		}
	} else if delete(w.stalls, finder); now.Sub(w.lastAt) >= calmTime && w.alarm.Resolve(w.lastAt) {
		w.log.Info().Msg("work goes on")
	}
}

// watchDescriptors runs by itself, since the other checks may wait for NATS.
func (w *watcher) watchDescriptors(ctx context.Context, spare *health.Descriptors) {
	defer spare.Release()
	for retry.Sleep(ctx, watchEvery) {
		err := spare.Check()
		// Without a descriptor, the server can answer a read with "not found".
		if p := w.current(); err != nil && p != nil && p.bus.Embedded() {
			p.bus.RequestRestart(err)
		}
		w.record("descriptors", phrase.Of(err))
	}
}

func (w *watcher) watchWork(ctx context.Context) {
	for retry.Sleep(ctx, watchEvery) {
		if p := w.current(); p != nil {
			w.look(ctx, p)
		}
	}
}

// look restarts the services if a loop stays stalled: it may lack what only a start sets up, such as a stream.
func (w *watcher) look(ctx context.Context, p *process) {
	why, ofLoop := p.stall(ctx)
	if p.running.Err() != nil {
		return
	}
	if w.record("work", why); w.patience.runsOut(ofLoop) {
		p.bus.RequestRestart(why)
	}
}

// stall says why the services make no progress, if they do not.
func (p *process) stall(ctx context.Context) (why phrase.Phrase, ofLoop bool) {
	if disk, _ := p.bus.Disk(); !disk.HasRoom(bus.ForNewRuns) {
		return phrase.New("stall.disk", "Needed", humanize.IBytes(uint64(disk.Reserved(bus.ForNewRuns)))), false
	}
	if loop := p.loops.Overdue(); loop != "" && !p.explainedByBusAlert(ctx) {
		return phrase.New("stall.loop", "Name", loop), true
	}
	return phrase.Phrase{}, false
}

// explainedByBusAlert reports whether an outside server is away, or was too recently for every loop to have gone round.
func (p *process) explainedByBusAlert(ctx context.Context) bool {
	if p.bus.Embedded() {
		return false
	}
	if p.bus.Ping(ctx) != nil {
		p.unreachableAt.Store(new(time.Now()))
	}
	at := p.unreachableAt.Load()
	return at != nil && time.Since(*at) < health.LoopTimeout
}
