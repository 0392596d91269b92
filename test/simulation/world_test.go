package simulation

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/writer"
)

// A world is one installation. Make it inside a synctest bubble.
type world struct {
	t           *testing.T
	live        *config.Live
	flow        flow.Flow
	runs, gates bustest.Store
	jobs        bustest.Jobs
	remote      remote
	// serve answers the writers' calls. It is the remote's, unless a test has a destination of its own.
	serve func(context.Context, *destination.Request) run.Reply
	// ledger is the view of a process that nothing happens to.
	ledger *ledger.Ledger
	ids    []string
	// newest is the writer's process that started last.
	newest atomic.Pointer[process]

	// mishaps is the chance of trouble at each point where a process touches the outside.
	mishaps  chance
	sabotage sabotage
	// loseDirectClaim, if set, decides whether and when each direct claim is stored. Its sender gets no reply.
	loseDirectClaim func(store func())

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	dice    dice
	tally   tally
}

func newWorld(t *testing.T, c *config.Config, seed uint64) *world {
	w := &world{t: t, live: config.NewLive(c), dice: dice{source: rand.New(rand.NewPCG(seed, 0))}}
	w.flow, _ = flow.Find(c, "shop", "flow")
	w.jobs.AckWait = c.NATS.AckWait.Duration
	w.remote = remote{world: w, writes: map[write]int{}, keys: map[string]bool{}}
	w.serve = w.remote.serve
	w.ledger = ledger.New(&w.runs, outbox{&w.jobs}, w.live)
	w.ctx, w.stop = context.WithCancel(t.Context())
	t.Cleanup(w.end)
	return w
}

func (w *world) end() {
	w.stop()
	w.running.Wait()
}

// startWriter keeps one writer running, as a supervisor would.
func (w *world) startWriter() {
	w.running.Go(func() {
		for w.ctx.Err() == nil {
			ctx, p := w.newProcess()
			p.ledger = ledger.New(p.store(&w.runs), p, w.live)
			w.newest.Store(p)
			w.running.Go(func() {
				_ = writer.Run(ctx, writer.Options{
					Config: w.live, Jobs: p, Caller: p, AckWait: w.jobs.AckWait, Log: zerolog.Nop(),
					Ledger: p.ledger, Gates: gatestore.New(p.store(&w.gates), time.Now),
				})
			})
			<-ctx.Done()
			time.Sleep(w.dice.upTo(2 * time.Second))
		}
	})
}

// arrival is order number n, as the classifier sees it.
func (w *world) arrival(n int) run.Arrival {
	input := &pb.Input{EventId: strconv.Itoa(n), EventSequence: uint64(n + 1)}
	return w.flow.Classify(input, map[string]any{"id": json.Number(strconv.Itoa(n))})
}

func (w *world) admit(orders int) {
	for range orders {
		a := w.arrival(len(w.ids))
		_, err := w.ledger.Admit(w.ctx, a)
		require.NoError(w.t, err)
		w.ids = append(w.ids, a.RunID())
	}
}

func (w *world) count(state pb.State) (n int) {
	for _, id := range w.ids {
		if e, err := w.ledger.Get(w.ctx, id); err == nil && e.State == state {
			n++
		}
	}
	return n
}

// await lets virtual time pass until done holds, and reports whether it did within limit.
func (w *world) await(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(limit / 200) {
		if done() {
			return true
		}
	}
	return done()
}

func (w *world) allDone() bool { return w.count(run.Done) == len(w.ids) }

type outbox struct{ *bustest.Jobs }

func (outbox) PublishDeadLetter(context.Context, *pb.DeadLetter) error { return nil } // people read the ledger here
func (outbox) Now() time.Time                                          { return time.Now() }
func (outbox) Limits(config.Size) bus.Limits                           { return bus.Limits{Record: 1 << 20, Results: 1 << 20} }

type chance float64

type dice struct {
	sync.Mutex
	source *rand.Rand
}

func (d *dice) pick(n int) int {
	d.Lock()
	defer d.Unlock()
	return d.source.IntN(n)
}

func (d *dice) roll(c chance) bool { return float64(d.pick(1e6)) < float64(c)*1e6 }

// upTo is fine-grained, so that no two things happen in the same instant and the seed decides their order.
func (d *dice) upTo(limit time.Duration) time.Duration { return time.Duration(1 + d.pick(int(limit))) }

// A tally counts what happened, to show that a run of the simulation met what it claims to.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (t *tally) add(what string) {
	t.Lock()
	defer t.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[what]++
}
