package notifier

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Mover takes the notices that wait at a channel which the config has dropped to their audience's present channels.
type Mover struct {
	*Notifier
	config  *config.Config
	since   time.Time
	settled bool
}

// NewMover returns a Mover that has seen no config yet.
func (nf *Notifier) NewMover() *Mover { return &Mover{Notifier: nf} }

// Pass moves them at once after a reload, and again when that has had time to reach every process. After a start
// it does only the second, since this process may be the one with the older config.
func (m *Mover) Pass(ctx context.Context, c *config.Config) error {
	if c != m.config {
		reloaded := m.config != nil
		if m.config, m.since, m.settled = c, time.Now(), false; reloaded {
			return m.move(ctx, c)
		}
	}
	if m.settled || time.Since(m.since) < bus.ReloadGrace*m.Bus.Settings.AckWait.Duration {
		return nil
	}
	err := m.move(ctx, c)
	m.settled = err == nil
	return err
}

func (m *Mover) move(ctx context.Context, c *config.Config) error {
	return m.Bus.RemoveNotices(ctx, func(channel string, n *pb.Notice) (bool, error) {
		instead, stranded := alert.Stranded(c, n, channel)
		if len(instead) == 0 && len(n.Channels) > 1 { // its other channels have it
			return stranded, nil
		} else if !stranded {
			return false, nil
		}
		// Under its own id, the stream would drop it at a channel that once had it and is now back.
		n.Id, n.Channels = "moved "+n.Id, instead
		return true, m.Alerts.Publish(ctx, n)
	})
}
