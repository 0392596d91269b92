package bus

import "github.com/nats-io/nats.go"

const reloadSubject = "motlan.control.reload"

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
