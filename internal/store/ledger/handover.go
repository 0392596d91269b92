package ledger

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/run"
)

const (
	// handoverAge bounds how stale a run can be that another process has changed, say by cancelling it.
	handoverAge = 2 * time.Second
	// handoverBytes is the size of each of the two generations.
	handoverBytes = 4 << 20
)

// GetForJob is Get for a writer that has been handed a job. If this Ledger has only just stored the run with
// that ticket, it spares the read. The run may then be stale, as after any read, and Save will say so.
// It always holds the ticket, so no job is dropped on a stale word.
func (l *Ledger) GetForJob(ctx context.Context, id string, ticket uint32) (Entry, error) {
	if e, ok := l.handover.take(id); ok && e.Job.Ticket == ticket {
		return e, nil
	}
	return l.Get(ctx, id)
}

// A handover keeps the runs whose new job is on its way to a writer, which is often in the same process.
type handover struct {
	mu         sync.Mutex
	young, old map[string]handed
	youngBytes int
}

type handed struct {
	Entry
	at time.Time
}

// note replaces what is kept of a run with a revision that has just been stored.
func (h *handover) note(e Entry) {
	if !run.OwesJob(e.Run) {
		h.take(e.Id)
		return
	}
	size := proto.Size(e.Run)
	e.Run = proto.CloneOf(e.Run)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.young == nil || h.youngBytes > handoverBytes {
		h.young, h.old, h.youngBytes = map[string]handed{}, h.young, 0
	}
	h.young[e.Id] = handed{e, time.Now()}
	h.youngBytes += size
}

// take gives a run out once.
func (h *handover) take(id string) (Entry, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	kept, ok := h.young[id]
	if !ok {
		kept, ok = h.old[id]
	}
	delete(h.young, id)
	delete(h.old, id)
	return kept.Entry, ok && time.Since(kept.at) < handoverAge
}
