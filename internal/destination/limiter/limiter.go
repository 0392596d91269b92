package limiter

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// ErrShut says that the gate shut before an attempt got through. Its job should go back in the queue.
var ErrShut = errors.New("the destination's gate is shut")

// A Limiter lets one writer's attempts through one gate, from a lease that it renews while they come.
type Limiter struct {
	group *Limiters
	now   func() time.Time
	wake  chan struct{} // wakes the renewer
	turns turns

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced whenever a waiter may be able to continue
	gate     gate.Gate     // never modified, only replaced
	revision uint64

	lease    gate.Grant
	lastTurn time.Time // the latest turn granted under `rate`
	renewing bool      // the renewer is running
	used     bool      // since the last periodic renewal

	acquiring, inFlight         int  // attempts that wait for a permit, and that have one
	awaitingGrant, awaitingTurn int  // calls that wait for a grant, and for their granted turn
	awaitingProbe               int  // attempts that wait to test the gate
	probing                     bool // a permit is testing the gate
	unstored                    int  // results not stored yet that may shut the gate

	pending pendingUsage
}

// pendingUsage is what a limiter has not stored in the gate yet.
type pendingUsage struct {
	gate.Usage
	// stored, if anyone waits for this usage, is closed after the attempt to store it.
	stored chan struct{}
}

func newLimiter(group *Limiters, to *config.Destination) *Limiter {
	return &Limiter{
		group: group, now: group.gates.Now, gate: gate.Gate{Gate: &pb.Gate{}, To: to},
		turns: newTurns(to), wake: make(chan struct{}, 1), changed: make(chan struct{}),
	}
}

// A Capacity tells a writer how many of the destination's jobs to fetch.
type Capacity struct {
	// Room is the concurrency, 1 when the gate needs a test, and 0 when it is shut or being tested.
	Room int
	// Room is valid until Changed closes or, if not zero, For has passed.
	Changed <-chan struct{}
	For     time.Duration
	// BreakerIsOpen says that the attempt there is room for is the breaker's probe.
	BreakerIsOpen bool
}

// Capacity says how many of a shop's attempts the gate has room for. It does no I/O.
func (l *Limiter) Capacity(shop string) Capacity {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, g := l.now(), l.gate.For(shop)
	c := Capacity{Changed: l.changed, BreakerIsOpen: g.BreakerIsOpen()}
	switch blocked, until := g.Blocked(now); {
	case blocked && until.IsZero():
	case blocked:
		c.For = until.Sub(now)
	case !g.NeedsProbe():
		c.Room = l.gate.To.Concurrency
	case l.gate.ProbingLease(now) != nil:
		c.For = l.gate.ProbingLease(now).Until.AsTime().Sub(now)
	default:
		c.Room = 1
	}
	return c
}

// Acquire waits for a slot. The caller must Release the permit. Work that is for no one shop gives "".
func (l *Limiter) Acquire(ctx context.Context, shop string) (*Permit, error) {
	slot, err := l.awaitSlotTurn(ctx, shop)
	if err != nil {
		return nil, err
	}
	p, err := l.acquire(ctx, shop)
	if err != nil {
		slot.Release()
		return nil, err
	}
	p.slot = slot
	return p, nil
}

func (l *Limiter) acquire(ctx context.Context, shop string) (*Permit, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.acquiring++
	defer func() { l.acquiring-- }()
	for {
		now, g := l.now(), l.gate.For(shop)
		if blocked, _ := g.Blocked(now); blocked {
			return nil, ErrShut
		}
		probe := g.NeedsProbe()
		if l.leased(now) && l.inFlight < l.lease.Share && (!probe || l.lease.Probing && !l.probing) {
			l.inFlight++
			l.used, l.probing = true, l.probing || probe
			return &Permit{limiter: l, shop: shop, started: now, probe: probe, Probe: g.BreakerIsOpen()}, nil
		}
		if err := l.awaitLease(ctx, probe); err != nil {
			return nil, err
		}
	}
}

// NeedsOnlySlot reports whether a shop's call could leave as soon as it had a slot: with no lease, probe or turn to wait for.
func (l *Limiter) NeedsOnlySlot(shop string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	now, g := l.now(), l.gate.For(shop)
	blocked, _ := g.Blocked(now)
	return !blocked && !g.NeedsProbe() && !g.Metered() && l.leased(now)
}

// AcquireSlot is Acquire for a call that NeedsOnlySlot. It returns nil if ctx ends first, or the call needs more by then.
// The caller must Charge the calls that it makes at once.
func (l *Limiter) AcquireSlot(ctx context.Context, shop string) *Permit {
	p, err := l.Acquire(ctx, shop)
	if err == nil && (p.probe || !l.NeedsOnlySlot(shop)) {
		p.Release(gate.Result{})
		return nil
	}
	return p
}

func (l *Limiter) awaitLease(ctx context.Context, toProbe bool) error {
	if toProbe {
		l.awaitingProbe++
		defer func() { l.awaitingProbe-- }()
	}
	l.wakeRenewer()
	return l.await(ctx, l.changed, nil)
}

// leased reports whether a call that starts now would end within the lease.
func (l *Limiter) leased(now time.Time) bool {
	return l.unstored == 0 && now.Add(l.gate.LongestCall()).Before(l.lease.Until)
}

// await releases the lock until one of its arguments is ready.
func (l *Limiter) await(ctx context.Context, done <-chan struct{}, timer <-chan time.Time) error {
	l.mu.Unlock()
	defer l.mu.Lock()
	select {
	case <-ctx.Done():
	case <-done:
	case <-timer:
	}
	return ctx.Err()
}

func (l *Limiter) broadcast() {
	close(l.changed)
	l.changed = make(chan struct{})
}

func (l *Limiter) configure(to *config.Destination) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.gate.To != to {
		l.gate.To, l.lease.Calls, l.lastTurn = to, nil, time.Time{} // granted under the old rate and budget
		l.lease.Share = min(l.lease.Share, to.Concurrency)
		l.turns.configure(to)
		l.broadcast()
	}
}

// Refresh reads the gate from the store.
func (l *Limiter) Refresh(ctx context.Context) error {
	l.mu.Lock()
	to := l.gate.To
	l.mu.Unlock()
	record, revision, err := l.group.gates.Get(ctx, to.ID)
	if err == nil {
		l.update(record, revision)
	}
	return err
}

// update adopts a newer revision of the gate, which another writer may have stored.
func (l *Limiter) update(record *pb.Gate, revision uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if revision <= l.revision && revision != 0 || revision == 0 && l.revision == 0 {
		return
	}
	l.gate.Gate, l.revision = record, revision
	l.broadcast()
	if l.renewing {
		l.wakeRenewer()
	}
}
