package ledger

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// cacheAge bounds how stale a run can be that another process has changed, say by cancelling it.
	cacheAge = 2 * time.Second
	// cacheBytes is the size of each of the two generations.
	cacheBytes = 6 << 20
	// A run takes entryBytes in memory beyond its stored size, and unitBytes more for each unit.
	entryBytes, unitBytes = 1 << 10, 512
)

// GetForJob is Get for a writer that has received a job. If this Ledger has only just stored the run with
// that ticket, it skips the read. The run may then be stale, as after any read, and Save will say so.
// A cached run is returned only if it has that ticket, so stale data never makes a writer drop a job.
func (l *Ledger) GetForJob(ctx context.Context, id string, ticket uint32) (Entry, error) {
	if e, ok := l.cache.take(id); ok && e.Job.Ticket == ticket {
		return e, nil
	}
	return l.GetForWriter(ctx, id)
}

// A cache keeps the runs whose new job is on its way to a writer, which is often in the same process.
type cache struct {
	mu           sync.Mutex
	newer, older map[string]cached
	newerBytes   int
}

type cached struct {
	Entry
	at time.Time
}

// put replaces what is kept of a run with a revision that has just been stored.
func (c *cache) put(e Entry) {
	// A direct job has its run already. A large run waits for room, and one read is little beside its work.
	if !run.NeedsJob(e.Run) || run.Current(e.Run).GetIntent() != nil || run.Weight(e.Run) >= bus.LargeRun {
		c.take(e.Id)
		return
	}
	size := entryBytes + proto.Size(e.Run)
	for range run.Units(e.Run) {
		size += unitBytes
	}
	e.Run = proto.CloneOf(e.Run)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.newer == nil || c.newerBytes > cacheBytes {
		c.newer, c.older, c.newerBytes = map[string]cached{}, c.newer, 0
	}
	c.newer[e.Id] = cached{e, time.Now()}
	c.newerBytes += size
}

// take removes a run from the cache, and returns it unless it is too old.
func (c *cache) take(id string) (Entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, ok := c.newer[id]
	if !ok {
		kept, ok = c.older[id]
	}
	delete(c.newer, id)
	delete(c.older, id)
	return kept.Entry, ok && time.Since(kept.at) < cacheAge
}
