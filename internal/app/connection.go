package app

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
)

// watchConnection ends the process if the NATS client gives up, as it does after an error from the server that
// it does not know. It would never connect again, and only a new start can help.
func (p *process) watchConnection(ctx context.Context) error {
	conn := p.bus.Conn
	closed := conn.StatusChanged(nats.CLOSED)
	if !conn.IsClosed() {
		select {
		case <-ctx.Done():
			return nil
		case <-closed:
		}
	}
	return fmt.Errorf("the connection to NATS is closed for good: %w; check the server, and start Motlan again", conn.LastError())
}
