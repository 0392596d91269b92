package gate

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/kv"
)

// A Crew is one writer's keepers, one for each destination.
type Crew struct {
	board  *Board
	writer string
	ctx    context.Context
	stop   context.CancelFunc
	busy   sync.WaitGroup

	mu      sync.Mutex
	keepers map[string]*Keeper
}

// Join enters a new writer. It follows the board until Close.
func (b *Board) Join() *Crew {
	c := &Crew{board: b, writer: rand.Text(), keepers: map[string]*Keeper{}}
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.busy.Go(c.follow)
	return c
}

// Close reports what is unreported and gives the leases up. Call it when no Pass is out.
func (c *Crew) Close() {
	c.stop()
	c.busy.Wait()
}

// Keeper returns the keeper of a destination, under this reading of its config.
func (c *Crew) Keeper(to *config.Destination) *Keeper {
	c.mu.Lock()
	k := c.keepers[to.ID]
	if k == nil {
		k = newKeeper(c, to)
		c.keepers[to.ID] = k
	}
	c.mu.Unlock()
	k.configure(to)
	return k
}

func (c *Crew) follow() {
	for {
		// Without the watch a keeper still learns of a change, from the conflict at its next renewal.
		_ = c.board.gates.Store.Watch(c.ctx, c.deliver)
		select {
		case <-c.ctx.Done():
			return
		case <-time.After(renewEvery):
		}
	}
}

func (c *Crew) deliver(entry kv.Entry) {
	c.mu.Lock()
	k := c.keepers[entry.Key]
	c.mu.Unlock()
	if record, err := c.board.gates.Decode(entry); k != nil && err == nil {
		k.learn(record, entry.Revision)
	}
}
