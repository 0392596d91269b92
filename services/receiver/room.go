package receiver

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/store/bus"
)

const (
	measureEvery = time.Second
	// quietEvery is enough while this receiver lets nothing in. Asking the server is much of an idle process's work.
	quietEvery = 5 * time.Second
)

// room is the newest reading of the store, and what this process has let in since.
type room struct {
	mu       sync.Mutex
	measured bool
	reading  bus.Capacity
	taken    int64 // ever
	counted  int64 // of that, what the reading includes
}

// take sets bytes aside, or says why not.
func (r *room) take(bytes int64) *refusal {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.reading
	now.Reserved += r.taken - r.counted
	switch {
	case !r.measured:
		return &cannotStore
	case now.Full():
		return &storeFull
	}
	r.taken += bytes
	return nil
}

// quiet reports whether there was room at the last reading, and nothing has been taken since.
func (r *room) quiet() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.measured && !r.reading.Full() && r.taken == r.counted
}

func (r *room) limit() int64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reading.Limit
}

// update replaces the reading with what measure gives, and returns the old one and the new.
func (r *room) update(measure func() (bus.Capacity, error)) (old, reading bus.Capacity, err error) {
	r.mu.Lock()
	old, taken := r.reading, r.taken
	r.mu.Unlock()
	if reading, err = measure(); err != nil {
		return old, old, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.measured, r.reading, r.counted = true, reading, taken
	return old, reading, nil
}

func (rc *receiver) followRoom(ctx context.Context) {
	for measured := time.Now(); ; {
		_, reloaded := rc.Config.Watch()
		select {
		case <-ctx.Done():
			return
		case <-reloaded:
		case <-time.After(measureEvery):
			if rc.room.quiet() && time.Since(measured) < quietEvery {
				continue
			}
		}
		rc.measureRoom(ctx)
		measured = time.Now()
	}
}

func (rc *receiver) measureRoom(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, storeTime)
	defer cancel()
	old, reading, err := rc.room.update(func() (bus.Capacity, error) {
		return rc.Bus.Capacity(ctx, rc.Config.Get().NATS.MaxStorage)
	})
	switch {
	case err != nil:
		rc.Log.Debug().Err(err).Msg("cannot measure the store; the last reading stands")
	case reading.Full() && !old.Full():
		rc.Log.Error().Int64("used", reading.Used).Int64("reserved", reading.Reserved).Int64("limit", reading.Limit).
			Str("limited_by", reading.LimitedBy).
			Msg("the store is nearly full, so webhooks get 503; raise the limit or shorten `retention`")
	case old.Full() && !reading.Full():
		rc.Log.Info().Msg("the store has room again")
	}
}
