package classifier

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/motlan/motlan/internal/store/bus"
)

// turns lets work on one name proceed in the order in which its turns were taken.
type turns struct {
	mu   sync.Mutex
	last map[string]chan struct{}
}

// A turn must be waited for and then ended.
type turn struct {
	previous <-chan struct{}
	end      func()
}

func (t *turns) take(name string) turn {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last == nil {
		t.last = map[string]chan struct{}{}
	}
	previous, ended := t.last[name], make(chan struct{})
	t.last[name] = ended
	return turn{previous, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if close(ended); t.last[name] == ended {
			delete(t.last, name)
		}
	}}
}

func (t turn) wait() {
	if t.previous != nil {
		<-t.previous
	}
}

// A span is an unbroken series of events that this process took. Turns keep order within it.
// An earlier event may still be with another process, or be waiting for redelivery after that process died.
type span struct {
	before, last uint64
	delayed      atomic.Uint64 // the last event that was delayed before it was read
	classified   atomic.Uint64 // the ack floor when it was last read
}

// extend adds a delivery, and returns the newest earlier event that turns do not cover.
func (s *span) extend(d bus.Delivery) uint64 {
	if d.Count > 1 {
		return d.Event.Sequence - 1
	}
	if d.Event.Sequence != s.last+1 {
		s.before = d.Event.Sequence - 1
	}
	s.last = d.Event.Sequence
	return s.before
}

// caughtUp reports whether every earlier event that turns do not cover is known to be classified.
func (c *classifier) caughtUp(ctx context.Context, t task) bool {
	sequence := max(t.lastForeign, min(c.span.delayed.Load(), t.Event.Sequence-1))
	if c.span.classified.Load() >= sequence {
		return true
	}
	floor, err := c.Bus.Classified(ctx)
	if err == nil {
		c.span.classified.Store(floor)
	}
	return floor >= sequence
}
