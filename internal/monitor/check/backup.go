package check

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/alertstore"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// backup fires from a scheduled backup's failure until one succeeds. RecordBackup fires and resolves it.
func backup() Check { return Check{Kind: alert.Kind{Name: "backup", Audience: alert.Technical}} }

// RecordBackup takes the error with which a backup ended, or nil if none is due.
func RecordBackup(ctx context.Context, s monitor.Stores, c *config.Config, failure error) error {
	topic := alert.Topic{Kind: backup().Kind}
	return s.Alerts.Update(ctx, topic.Key(), func(m *pb.Memo) bool {
		now := s.Bus.Now()
		if failure == nil {
			return alertstore.Resolve(c, m, topic.Kind, now)
		}
		why := mask.New(c.Secrets, nil, nil).Phrase(phrase.Of(failure))
		return m.Alert == nil && alertstore.Fire(c, m, alert.Finding{Topic: topic, Since: now, Detail: why}, now)
	})
}
