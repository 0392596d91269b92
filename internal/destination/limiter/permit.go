package limiter

import (
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/fair"
)

// minLateness allows for timers and scheduling when calls are closer together than those are exact.
const minLateness = 10 * time.Millisecond

// A Permit is one attempt's slot at a destination.
type Permit struct {
	// Probe says that the attempt tests an open breaker.
	Probe bool

	limiter *Limiter
	shop    string
	slot    *fair.Claim
	started time.Time
	probe   bool // tests the breaker or the end of a hold
	left    bool
}

// Call waits until the attempt may make one call, and charges it to the budget.
func (p *Permit) Call(ctx context.Context) error {
	l := p.limiter
	next, err := l.awaitCallTurn(ctx, p.shop)
	if err != nil {
		return err
	}
	defer next.Release()
	l.mu.Lock()
	defer l.mu.Unlock()
	for ctx.Err() == nil {
		now := l.now()
		switch {
		case p.isShut(now):
			return ErrShut
		case l.leased(now) && !l.gate.Metered():
			l.charge()
			return nil
		case l.leased(now) && len(l.lease.Calls) > 0:
			if p.takeTurn(ctx) {
				l.charge()
				return nil
			}
		default:
			l.awaitingGrant++
			l.wakeRenewer()
			_ = l.await(ctx, l.changed, nil) // the loop checks ctx
			l.awaitingGrant--
		}
	}
	return ctx.Err()
}

// Calls is Call for calls that are made one straight after another, at the last one's turn.
func (p *Permit) Calls(ctx context.Context, count int) error {
	if count > 1 { // else many attempts could each save up a turn, and then spend them all at once
		saving, err := p.limiter.turns.saving.Acquire(ctx, p.shop, 1)
		if err != nil {
			return err
		}
		defer saving.Release()
	}
	for range count {
		if err := p.Call(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *Permit) isShut(now time.Time) bool {
	g := p.limiter.gate.For(p.shop)
	blocked, _ := g.Blocked(now)
	return blocked || g.NeedsProbe() && !p.probe
}

// takeTurn waits for the next granted call. A turn that is missed is dropped, or two calls would be closer than `rate` allows.
func (p *Permit) takeTurn(ctx context.Context) bool {
	l := p.limiter
	turn := l.lease.Calls[0]
	l.lease.Calls = l.lease.Calls[1:]
	if turn.IsZero() {
		return true
	}
	l.awaitingTurn++
	defer func() {
		if l.awaitingTurn--; l.awaitingGrant > 0 {
			l.wakeRenewer()
		}
	}()
	for now := l.now(); now.Before(turn); now = l.now() {
		if l.await(ctx, l.changed, time.After(turn.Sub(now))) != nil || p.isShut(l.now()) {
			return false
		}
	}
	now := l.now()
	return l.leased(now) && now.Sub(turn) <= max(l.gate.To.Rate.Interval()/4, minLateness)
}

// Charge is Calls for a permit from AcquireSlot, whose turn has come already.
func (p *Permit) Charge(count int) {
	p.limiter.mu.Lock()
	defer p.limiter.mu.Unlock()
	for range count {
		p.limiter.charge()
	}
}

func (l *Limiter) charge() {
	l.pending.Calls++
	l.used = true
}

// AddCost adds a cost that was read from a reply.
func (p *Permit) AddCost(cost float64) {
	l := p.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.gate.To.Cost.FromReply == nil {
		return
	}
	l.pending.Money += cost
	if l.gate.PricedByReply() {
		l.flush()
	}
}

// Release frees the slot; a second call does nothing. A zero result says that the attempt showed nothing.
// A result that may shut the gate is stored first, so that no further call overtakes it.
func (p *Permit) Release(result gate.Result) {
	l := p.limiter
	l.mu.Lock()
	defer l.mu.Unlock()
	if p.left {
		return
	}
	p.left = true
	if result.Run != "" {
		result.Shop, result.Started, result.Probe = p.shop, p.started, p.probe
		l.pending.add(result)
	}
	l.probing = l.probing && !p.probe
	if p.probe || result.Outcome == run.Wait {
		l.unstored++
		l.flush()
		l.unstored--
	} else if result.Failed() {
		l.flush()
	}
	l.inFlight--
	p.slot.Release()
	if l.inFlight >= l.lease.Share { // the lease is shrinking, and another writer waits for this slot
		l.wakeRenewer()
	}
	l.broadcast()
}

// add keeps no more of a shop's successes than its breaker's window could show.
func (t *pendingUsage) add(result gate.Result) {
	t.Results = append(t.Results, result)
	oldest, count := 0, 0
	for i, r := range slices.Backward(t.Results) {
		if r.Shop == result.Shop {
			oldest, count = i, count+1
		}
	}
	if count > gate.Window && t.stored == nil && !mayChangeGate(t.Results[oldest]) {
		t.Results = slices.Delete(t.Results, oldest, oldest+1)
	}
}

func mayChangeGate(r gate.Result) bool { return r.Probe || r.Failed() || r.Outcome == run.Wait }

// flush waits for one attempt to store the pending usage.
func (l *Limiter) flush() {
	if l.pending.stored == nil {
		l.pending.stored = make(chan struct{})
	}
	l.wakeRenewer()
	_ = l.await(l.group.ctx, l.pending.stored, nil) // at Close, the last renewal stores it
}
