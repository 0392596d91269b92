package gate

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// ErrShut says that the gate shut before an attempt got through. Its job should go back in the queue.
var ErrShut = errors.New("the destination's gate is shut")

// A Keeper lets one writer's attempts through one gate, from a lease that it renews while they come.
type Keeper struct {
	crew *Crew
	now  func() time.Time
	poke chan struct{} // wakes the renewer

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever a waiter might get further
	gate     Gate          // never modified, only replaced
	revision uint64

	lease    grant
	lastTurn time.Time // the latest that it was granted under `rate`
	renewing bool      // the renewer is running
	used     bool      // since the last periodic renewal

	entering, inFlight int  // attempts that wait for a pass, and that have one
	asking, pacing     int  // calls that wait for a grant, and for their granted turn
	probeOut           bool // a pass is testing the gate
	halts              int  // results not stored yet that may shut the gate

	unreported tally
}

// A tally is what a keeper has yet to report.
type tally struct {
	calls   int
	money   float64
	results []Result
	// stored, if anyone waits for this tally, is closed after the attempt to store it.
	stored chan struct{}
}

func newKeeper(crew *Crew, to *config.Destination) *Keeper {
	return &Keeper{
		crew: crew, now: crew.board.now, gate: Gate{&pb.Gate{}, to},
		poke: make(chan struct{}, 1), changed: make(chan struct{}),
	}
}

// A Forecast tells a writer how many of the destination's jobs to have in hand.
type Forecast struct {
	// Room is the concurrency, 1 when the gate needs a test, and 0 when it is shut or being tested.
	Room int
	// It holds until Changed closes or, if not zero, For has passed.
	Changed <-chan struct{}
	For     time.Duration
}

// Forecast costs no I/O.
func (k *Keeper) Forecast() Forecast {
	k.mu.Lock()
	defer k.mu.Unlock()
	now, f := k.now(), Forecast{Changed: k.changed}
	switch barred, until := k.gate.barred(now); {
	case barred && until.IsZero():
	case barred:
		f.For = until.Sub(now)
	case !k.gate.doubtful():
		f.Room = k.gate.To.Concurrency
	case k.gate.prober(now) != nil:
		f.For = k.gate.prober(now).Until.AsTime().Sub(now)
	default:
		f.Room = 1
	}
	return f
}

// Enter waits for a slot. The attempt must Leave its pass.
func (k *Keeper) Enter(ctx context.Context) (*Pass, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.entering++
	defer func() { k.entering-- }()
	for {
		now := k.now()
		if barred, _ := k.gate.barred(now); barred {
			return nil, ErrShut
		}
		probe := k.gate.doubtful()
		if k.leased(now) && k.inFlight < k.lease.share && (!probe || k.lease.probing && !k.probeOut) {
			k.inFlight++
			k.used, k.probeOut = true, k.probeOut || probe
			return &Pass{keeper: k, started: now, probe: probe, Probe: k.gate.broken()}, nil
		}
		k.wakeRenewer()
		if err := k.await(ctx, k.changed, nil); err != nil {
			return nil, err
		}
	}
}

// leased reports whether a call that starts now would end within the lease.
func (k *Keeper) leased(now time.Time) bool {
	return k.halts == 0 && now.Add(k.gate.longestCall()).Before(k.lease.until)
}

// await releases the lock until one of its arguments is ready.
func (k *Keeper) await(ctx context.Context, done <-chan struct{}, timer <-chan time.Time) error {
	k.mu.Unlock()
	defer k.mu.Lock()
	select {
	case <-ctx.Done():
	case <-done:
	case <-timer:
	}
	return ctx.Err()
}

func (k *Keeper) broadcast() {
	close(k.changed)
	k.changed = make(chan struct{})
}

func (k *Keeper) configure(to *config.Destination) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.gate.To != to {
		k.gate.To, k.lease.calls, k.lastTurn = to, nil, time.Time{} // granted under the old rate and budget
		k.lease.share = min(k.lease.share, to.Concurrency)
		k.broadcast()
	}
}

// Refresh reads the gate from the store.
func (k *Keeper) Refresh(ctx context.Context) error {
	k.mu.Lock()
	to := k.gate.To
	k.mu.Unlock()
	record, revision, err := k.crew.board.read(ctx, to)
	if err == nil {
		k.learn(record, revision)
	}
	return err
}

// learn takes in a revision of the gate, which may be another writer's.
func (k *Keeper) learn(record *pb.Gate, revision uint64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if revision <= k.revision && revision != 0 || revision == 0 && k.revision == 0 {
		return
	}
	k.gate.Gate, k.revision = record, revision
	k.broadcast()
	if k.renewing {
		k.wakeRenewer()
	}
}
