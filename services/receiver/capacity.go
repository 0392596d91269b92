package receiver

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/store/bus"
)

const (
	measureEvery = time.Second
	// measureIdleEvery is enough while this receiver accepts nothing. Asking the server is much of an idle process's work.
	measureIdleEvery = 5 * time.Second
)

// capacity is the newest measurement of the store, and the bytes that this process has accepted since.
type capacity struct {
	mu       sync.Mutex
	measured bool
	reading  bus.Capacity
	taken    int64 // since the process started
	counted  int64 // of that, what the reading includes
}

// take reserves bytes, or returns the refusal.
func (c *capacity) take(bytes int64) *refusal {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.reading
	now.Reserved += c.taken - c.counted
	switch {
	case !c.measured:
		return &cannotStore
	case now.Full():
		return &storeFull
	}
	c.taken += bytes
	return nil
}

// idle reports whether there was room at the last reading, and nothing has been taken since.
func (c *capacity) idle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.measured && !c.reading.Full() && c.taken == c.counted
}

func (c *capacity) limit() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reading.Limit
}

// update replaces the reading with what measure gives, and returns the old one and the new.
func (c *capacity) update(measure func() (bus.Capacity, error)) (old, reading bus.Capacity, err error) {
	c.mu.Lock()
	old, taken := c.reading, c.taken
	c.mu.Unlock()
	if reading, err = measure(); err != nil {
		return old, old, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.measured, c.reading, c.counted = true, reading, taken
	return old, reading, nil
}

func (rc *receiver) followCapacity(ctx context.Context) {
	for measured := time.Now(); ; {
		_, reloaded := rc.Config.Watch()
		select {
		case <-ctx.Done():
			return
		case <-reloaded:
		case <-time.After(measureEvery):
			if rc.capacity.idle() && time.Since(measured) < measureIdleEvery {
				continue
			}
		}
		rc.measureCapacity(ctx)
		measured = time.Now()
	}
}

func (rc *receiver) measureCapacity(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	old, reading, err := rc.capacity.update(func() (bus.Capacity, error) {
		return rc.Bus.Capacity(ctx, rc.Config.Get().NATS.MaxStorage)
	})
	switch {
	case err != nil:
		rc.Log.Debug().Err(err).Msg("cannot measure the store; the last reading stands")
	case reading.Full() && !old.Full():
		rc.Log.Error().Int64("used", reading.Used).Int64("reserved", reading.Reserved).Int64("limit", reading.Limit).
			Stringer("limited_by", reading.LimitedBy).
			Msg("the store is nearly full, so webhooks get 503; raise the limit or shorten `retention`")
	case old.Full() && !reading.Full():
		rc.Log.Info().Msg("the store has room again")
	}
}
