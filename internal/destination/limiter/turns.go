package limiter

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/fair"
)

// turns put attempts in order, and the shops that share a channel. The gate's own limits still apply after them.
type turns struct {
	slots *fair.Budget
	// nextCall is the right to the next call under `rate`.
	nextCall *fair.Budget
	// saving is the right to save up turns, at any destination.
	saving *fair.Budget
}

func newTurns(to *config.Destination) turns {
	one := fair.Limits{Shared: 1}
	return turns{fair.NewBudget(fair.Limits{Shared: to.Concurrency}), fair.NewBudget(one), fair.NewBudget(one)}
}

func (t turns) configure(to *config.Destination) {
	t.slots.SetLimits(fair.Limits{Shared: to.Concurrency})
}

// awaitSlotTurn gives no claim to a shop whose breaker is open: its attempts may wait long for one probe, and would
// fill a channel's slots meanwhile.
func (l *Limiter) awaitSlotTurn(ctx context.Context, shop string) (*fair.Claim, error) {
	if l.current().For(shop).BreakerIsOpen() {
		return nil, nil
	}
	return l.turns.slots.Acquire(ctx, shop, 1)
}

func (l *Limiter) awaitCallTurn(ctx context.Context, shop string) (*fair.Claim, error) {
	if g := l.current(); !g.IsChannel() || g.To.Rate.Interval() == 0 {
		return nil, nil
	}
	return l.turns.nextCall.Acquire(ctx, shop, 1)
}

func (l *Limiter) current() gate.Gate {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.gate
}
