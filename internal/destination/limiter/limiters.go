// Package limiter makes one writer's calls obey the destinations' gates: concurrency, rate, budget, holds,
// the breaker and pauses.
package limiter

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/kv"
)

// Limiters are one writer's limiters, one for each destination.
type Limiters struct {
	gates  *gatestore.Store
	writer string
	ctx    context.Context
	stop   context.CancelFunc
	busy   sync.WaitGroup

	mu       sync.Mutex
	limiters map[string]*Limiter
}

// New returns the limiters of a new writer. They watch the gates until Close.
func New(gates *gatestore.Store) *Limiters {
	g := &Limiters{gates: gates, writer: rand.Text(), limiters: map[string]*Limiter{}}
	g.ctx, g.stop = context.WithCancel(context.Background())
	g.busy.Go(g.watch)
	return g
}

// Close stores the pending usage and gives the leases up. Call it after every Permit is released.
func (g *Limiters) Close() {
	g.stop()
	g.busy.Wait()
}

// For returns the limiter of a destination, and makes it use this version of the config.
func (g *Limiters) For(to *config.Destination) *Limiter {
	g.mu.Lock()
	l := g.limiters[to.ID]
	if l == nil {
		l = newLimiter(g, to)
		g.limiters[to.ID] = l
	}
	g.mu.Unlock()
	l.configure(to)
	return l
}

func (g *Limiters) watch() {
	retry.Until(g.ctx, gate.RenewEvery, func() bool {
		// Without the watch, a limiter still sees a change when its next renewal conflicts.
		_ = g.gates.Table.Store.Watch(g.ctx, g.deliver)
		return false
	})
}

func (g *Limiters) deliver(entry kv.Entry) {
	g.mu.Lock()
	l := g.limiters[entry.Key]
	g.mu.Unlock()
	if record, err := g.gates.Table.Decode(entry); l != nil && err == nil {
		l.update(record, entry.Revision)
	}
}
