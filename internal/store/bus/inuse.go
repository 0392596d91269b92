package bus

import (
	"errors"

	"github.com/nats-io/nats.go"
)

const inUseSubject = "motlan.control.rollcall"

// MarkInUse lets a restore know that this process is using the installation, until Close.
func (b *Bus) MarkInUse() error {
	_, err := b.Conn.Subscribe(inUseSubject, func(msg *nats.Msg) { _ = msg.Respond(nil) })
	return err
}

// InUse reports whether any process has called MarkInUse. One that is too slow to answer counts.
func (b *Bus) InUse() (bool, error) {
	_, err := b.Conn.Request(inUseSubject, nil, requestTimeout)
	switch {
	case err == nil || errors.Is(err, nats.ErrTimeout):
		return true, nil
	case errors.Is(err, nats.ErrNoResponders):
		return false, nil
	}
	return false, err
}
