package bus

import (
	"errors"

	"github.com/nats-io/nats.go"
)

const (
	reloadSubject   = "motlan.control.reload"
	presenceSubject = "motlan.control.rollcall"
)

// MarkInUse lets a restore know that this process is using the installation, until Close.
func (b *Bus) MarkInUse() error {
	_, err := b.Conn.Subscribe(presenceSubject, func(msg *nats.Msg) { _ = msg.Respond(nil) })
	return err
}

// InUse reports whether any process has called MarkInUse. One that is too slow to answer counts.
func (b *Bus) InUse() (bool, error) {
	_, err := b.Conn.Request(presenceSubject, nil, requestTimeout)
	switch {
	case err == nil || errors.Is(err, nats.ErrTimeout):
		return true, nil
	case errors.Is(err, nats.ErrNoResponders):
		return false, nil
	}
	return false, err
}

// RequestReload asks every other process to read its config again.
func (b *Bus) RequestReload() error { return b.Conn.Publish(reloadSubject, []byte(b.id)) }

// Reloads passes on the other processes' requests, until stop is called.
func (b *Bus) Reloads() (requests <-chan struct{}, stop func(), err error) {
	pending := make(chan struct{}, 1)
	subscription, err := b.Conn.Subscribe(reloadSubject, func(msg *nats.Msg) {
		if string(msg.Data) == b.id {
			return
		}
		select {
		case pending <- struct{}{}:
		default:
		}
	})
	return pending, func() { _ = subscription.Unsubscribe() }, err
}
