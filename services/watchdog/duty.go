package watchdog

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// failedPasses is for how many passes a duty may fail before people hear of it.
const failedPasses = 10

// duty raises the `watchdog` alert while a job keeps failing. The memo holds since when no copy has
// succeeded, so one broken watchdog beside a sound one raises nothing.
func (w *watchdog) duty(name string, do job) job {
	topic := alert.Topic{Kind: alert.Watchdog, About: name}
	return func(ctx context.Context, c *config.Config) error {
		failure := do(ctx, c)
		if ctx.Err() != nil || !w.Bus.Conn.IsConnected() { // the bus alert speaks for that
			return failure
		}
		return cmp.Or(failure, w.store.Update(ctx, topic.Key(), func(m *pb.Memo) bool {
			now, since := w.Bus.Now(), m.At.AsTime()
			switch {
			case failure == nil:
				failing := m.At != nil
				m.At = nil
				return alertstore.Resolve(c, m, now) || failing
			case m.Alert != nil:
				return false
			case m.At == nil || since.Before(time.Unix(0, w.outage.Load())):
				m.At = timestamppb.New(now)
				return true
			}
			why := mask.New(c.Secrets, nil, nil).Reason(failure.Error())
			return now.Sub(since) >= failedPasses*c.Watchdog.Every.Duration &&
				alertstore.Fire(c, m, alert.Finding{Topic: topic, Since: since, Detail: why}, now)
		}))
	}
}
