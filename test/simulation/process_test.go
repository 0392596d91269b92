package simulation

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var errLost = errors.New("no reply")

// sabotage removes one safeguard, to show that the checks would notice.
type sabotage struct {
	noIntent, blindRetry, noSettle bool
	// earlyAck acknowledges an event before its direct job is published.
	earlyAck bool
	// Of an order's life.
	newestByArrival, overtaking, undoInDoubt, itemsByPosition bool
}

// A process stands between real code and the world. Before and after everything that the code
// does there, the process may crash, be stopped, freeze, or lose a message.
type process struct {
	outbox
	*world
	cancel context.CancelFunc
	// ledger is that of its writer.
	ledger *ledger.Ledger

	mu      sync.Mutex
	crashed bool
	thaws   time.Time
}

func (w *world) newProcess() (context.Context, *process) {
	ctx, cancel := context.WithCancel(w.ctx)
	return ctx, &process{outbox: outbox{&w.jobs}, world: w, cancel: cancel}
}

// cross passes one point, and reports whether the message got across.
func (p *process) cross(point string) bool {
	time.Sleep(p.dice.upTo(2 * time.Millisecond))
	p.mu.Lock()
	lost := p.crashed
	if !lost && p.dice.roll(p.mishapsAt(point)) {
		mishap := []string{"crash", "crash", "stop", "freeze", "loss", "loss"}[p.dice.pick(6)]
		p.tally.add(mishap + " " + point)
		switch mishap {
		case "crash":
			p.crashed, lost = true, true
			p.cancel()
		case "stop":
			p.cancel()
		case "freeze":
			p.thaws = time.Now().Add(p.dice.upTo(2 * time.Minute))
		case "loss":
			lost = true
		}
	}
	frozen := time.Until(p.thaws)
	p.mu.Unlock()
	if frozen > 0 {
		time.Sleep(frozen + p.dice.upTo(time.Millisecond))
	}
	return !lost
}

// mishapsAt favours direct claims. They need a writer that has had no trouble for a while, so a seed has only a few.
func (p *process) mishapsAt(point string) chance {
	if strings.HasSuffix(point, "direct claim") {
		return 20 * p.mishaps
	}
	return p.mishaps
}

func (p *process) request(name string, do func() error) error {
	if !p.cross("before " + name) {
		return errLost
	}
	err := do()
	if !p.cross("after " + name) {
		return errLost
	}
	return err
}

type store struct {
	kv.Store
	*process
}

func (p *process) store(shared kv.Store) kv.Store { return store{shared, p} }

func (s store) Get(ctx context.Context, key string) (entry kv.Entry, err error) {
	err = s.request("read", func() error { entry, err = s.Store.Get(ctx, key); return err })
	return entry, err
}

func (s store) Swap(ctx context.Context, key string, value []byte, revision uint64) (next uint64, err error) {
	name := "swap"
	if bytes.Contains(value, []byte(`"intent"`)) {
		if name = "claim"; s.sabotage.noIntent {
			return revision, nil
		} else if revision == 0 {
			name = "direct claim"
		}
	}
	if name == "direct claim" && s.loseDirectClaim != nil {
		s.loseDirectClaim(func() { _, _ = s.Store.Swap(ctx, key, value, revision) })
		return 0, errLost
	}
	err = s.request(name, func() error { next, err = s.Store.Swap(ctx, key, value, revision); return err })
	return next, err
}

func (p *process) PublishJob(ctx context.Context, r *pb.Run) error {
	return p.request("publish", func() error {
		p.tally.add("job")
		if p.dice.roll(10 * p.mishaps) {
			p.tally.add("spare job")
			_ = p.jobs.PublishJob(ctx, r)
		}
		return p.jobs.PublishJob(ctx, r)
	})
}

type queue struct {
	bus.Queue
	*process
}

func (p *process) Queue(ctx context.Context, lane bus.Lane, attempts int) (bus.Queue, error) {
	q, err := p.jobs.Queue(ctx, lane, attempts)
	return queue{q, p}, err
}

func (q queue) Pull(ctx context.Context, n int, take func(bus.Job)) error {
	return q.Queue.Pull(ctx, n, func(job bus.Job) {
		if job.Receipt = (receipt{job.Receipt, q.process}); q.cross("at delivery") {
			take(job)
		}
	})
}

type receipt struct {
	bus.Receipt
	*process
}

func (r receipt) Ack() error { return r.request("ack", r.Receipt.Ack) }

func (r receipt) NakWithDelay(delay time.Duration) error {
	return r.request("nak", func() error { return r.Receipt.NakWithDelay(delay) })
}

// InProgress may not sleep: its caller holds a mutex, which would stall the virtual clock.
func (r receipt) InProgress() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.crashed || time.Now().Before(r.thaws) {
		return errLost
	}
	return r.Receipt.InProgress()
}

func (*process) Credential(context.Context, *config.Destination) (destination.Credential, *run.Reply) {
	return destination.Credential{}, nil
}

func (*process) Expire(context.Context, *config.Destination, destination.Credential) bool {
	return false
}

func (p *process) Send(ctx context.Context, request *destination.Request, _ destination.Credential) run.Reply {
	if !p.cross("before call") || ctx.Err() != nil {
		return run.Reply{Outcome: run.Retry, Reason: phrase.Verbatim("never sent")}
	}
	reply := p.serve(ctx, request)
	if !p.cross("after call") {
		reply = run.Reply{Outcome: run.Unknown, Reason: phrase.Verbatim("the reply was lost")}
	}
	if reply.Outcome == run.Unknown && (request.Lookup || p.sabotage.blindRetry) {
		reply.Outcome = run.Retry
	}
	return reply
}
