package bus

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/motlan/motlan/internal/store/kv"
)

const (
	reloadSubject = "motlan.control.reload"
	// reloadKey is where META keeps the time of the last reload. Its revision tells one reload from another.
	reloadKey = "reload"
)

// A Reload is a stored request that every process read its config again. The zero Reload says that there was none.
type Reload struct {
	Revision uint64
	At       time.Time
}

// LastReload reads the newest request.
func (b *Bus) LastReload(ctx context.Context) (Reload, error) {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return Reload{}, err
	}
	entry, err := meta.Get(ctx, reloadKey)
	at, _ := time.Parse(time.RFC3339Nano, string(entry.Value))
	return Reload{entry.Revision, at}, kv.IgnoreNotFound(err)
}

// StoreReload stores a request, so that a process which misses SignalReload still finds it.
func (b *Bus) StoreReload(ctx context.Context) (stored Reload, _ error) {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return Reload{}, err
	}
	stored.Revision, err = kv.Change(ctx, meta, reloadKey, func(kv.Entry) ([]byte, error) {
		stored.At = b.Now()
		return []byte(stored.At.Format(time.RFC3339Nano)), nil
	})
	return stored, err
}

// SignalReload asks every process to look at LastReload, and to announce itself.
func (b *Bus) SignalReload() error { return b.Conn.Publish(reloadSubject, nil) }

// ReloadSignals counts the occasions on which this process must look at LastReload: each signal, and each new
// connection, since a signal may have been missed before it.
type ReloadSignals struct {
	// Wake is ready after the count has risen.
	Wake <-chan struct{}
	// Reconnected is the same for a new connection.
	Reconnected <-chan nats.Status

	conn         *nats.Conn
	subscription *nats.Subscription
	received     atomic.Uint64
}

// ReloadSignals starts to count. It goes on until the Bus is closed.
func (b *Bus) ReloadSignals() (_ *ReloadSignals, err error) {
	wake := make(chan struct{}, 1)
	s := &ReloadSignals{Wake: wake, Reconnected: b.Conn.StatusChanged(nats.CONNECTED), conn: b.Conn}
	s.subscription, err = b.Conn.Subscribe(reloadSubject, func(*nats.Msg) {
		s.received.Add(1)
		select {
		case wake <- struct{}{}:
		default:
		}
	})
	return s, err
}

// Count includes every occasion before the last message that this process has received, on any subject. It is not
// settled while a signal is on its way to the count.
func (s *ReloadSignals) Count() (count uint64, settled bool) {
	pending, _, _ := s.subscription.Pending() // which counts a message until its callback has returned
	return s.received.Load() + s.conn.Stats().Reconnects, pending <= 0
}
