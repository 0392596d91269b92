package gate

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
)

// minLateness allows for timers and scheduling when calls are closer together than those are exact.
const minLateness = 10 * time.Millisecond

// A Pass is one attempt's slot at a destination.
type Pass struct {
	// Probe says that the attempt tests an open breaker.
	Probe bool

	keeper  *Keeper
	started time.Time
	probe   bool // tests the breaker or the end of a hold
	left    bool
}

// Call waits until the attempt may make one call, and charges it to the budget.
func (p *Pass) Call(ctx context.Context) error {
	k := p.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	for ctx.Err() == nil {
		now := k.now()
		switch {
		case p.shutOut(now):
			return ErrShut
		case k.leased(now) && !k.gate.metered():
			k.charge()
			return nil
		case k.leased(now) && len(k.lease.calls) > 0:
			if p.takeTurn(ctx) {
				k.charge()
				return nil
			}
		default:
			k.asking++
			k.wakeRenewer()
			_ = k.await(ctx, k.changed, nil) // the loop checks ctx
			k.asking--
		}
	}
	return ctx.Err()
}

func (p *Pass) shutOut(now time.Time) bool {
	barred, _ := p.keeper.gate.barred(now)
	return barred || p.keeper.gate.doubtful() && !p.probe
}

// takeTurn waits for the next granted call. A turn that is missed is dropped, or it would crowd the next.
func (p *Pass) takeTurn(ctx context.Context) bool {
	k := p.keeper
	turn := k.lease.calls[0]
	k.lease.calls = k.lease.calls[1:]
	if turn.IsZero() {
		return true
	}
	k.pacing++
	defer func() {
		if k.pacing--; k.asking > 0 {
			k.wakeRenewer()
		}
	}()
	for now := k.now(); now.Before(turn); now = k.now() {
		if k.await(ctx, k.changed, time.After(turn.Sub(now))) != nil || p.shutOut(k.now()) {
			return false
		}
	}
	now := k.now()
	return k.leased(now) && now.Sub(turn) <= max(k.gate.To.Rate.Interval()/4, minLateness)
}

func (k *Keeper) charge() {
	k.unreported.calls++
	k.used = true
}

// Paid adds a cost that was read from a reply.
func (p *Pass) Paid(cost float64) {
	k := p.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.gate.To.Cost.FromReply == nil {
		return
	}
	k.unreported.money += cost
	if k.gate.pricedByReply() {
		k.report()
	}
}

// Leave frees the slot; a second call does nothing. A zero result says that the attempt showed nothing.
// A result that may shut the gate is stored first, so that no further call overtakes it.
func (p *Pass) Leave(result Result) {
	k := p.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if p.left {
		return
	}
	p.left = true
	if result.Run != "" {
		result.started, result.probe = p.started, p.probe
		k.unreported.add(result)
	}
	k.probeOut = k.probeOut && !p.probe
	if p.probe || result.Outcome == run.Wait {
		k.halts++
		k.report()
		k.halts--
	} else if result.failed() {
		k.report()
	}
	k.inFlight--
	if k.inFlight >= k.lease.share { // the lease is shrinking, and another writer waits for this slot
		k.wakeRenewer()
	}
	k.broadcast()
}

// add keeps no more successes than the breaker's window could show.
func (t *tally) add(result Result) {
	if t.results = append(t.results, result); len(t.results) > window && t.stored == nil && !t.results[0].matters() {
		t.results = t.results[1:]
	}
}

func (r Result) matters() bool { return r.probe || r.failed() || r.Outcome == run.Wait }

// report waits for one attempt to store what is unreported.
func (k *Keeper) report() {
	if k.unreported.stored == nil {
		k.unreported.stored = make(chan struct{})
	}
	k.wakeRenewer()
	_ = k.await(k.crew.ctx, k.unreported.stored, nil) // at Close, the last renewal reports it
}
