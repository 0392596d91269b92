package alertstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/monitor/notice"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Fire begins an alert, or brings the text of one that is firing up to date. It reports whether m changed.
func Fire(c *config.Config, m *pb.Memo, f alert.Finding, now time.Time) bool {
	author, before := notice.For(c, f.Shop), m.Alert
	m.Alert = author.Alert(f, now)
	if before == nil {
		Enqueue(m, author.Firing(f.Kind, m.Alert))
		return true
	}
	m.Alert.Since = before.Since
	return m.Alert.Title != before.Title || m.Alert.Message != before.Message || before.Wordings == nil
}

// Resolve ends an alert, with no notice if its shop was removed. It reports whether m changed.
func Resolve(c *config.Config, m *pb.Memo, kind alert.Kind, now time.Time) bool {
	if m.Alert == nil {
		return false
	}
	if shop := c.ShopByID(m.Alert.Shop); shop != nil || m.Alert.Shop == "" {
		Enqueue(m, notice.For(c, shop).Resolved(kind, m.Alert, now))
	}
	m.Alert = nil
	return true
}

// EnqueueGroups adds a notice to m's outbox for each group of dead letters that is due. It reports whether m changed.
func EnqueueGroups(c *config.Config, m *pb.Memo, now time.Time) bool {
	groups, changed := alert.Due(m, c.Watchdog.Every.Duration, now)
	for _, group := range groups {
		Enqueue(m, notice.For(c, c.ShopByID(group.First[0].Shop)).DeadLetters(group))
	}
	return changed
}

// Firing lists the alerts that are firing, the oldest first.
func (s *Store) Firing(ctx context.Context) (firing []*pb.Alert, err error) {
	all, err := s.read(ctx, alert.KeyPrefix)
	for _, e := range all {
		if e.Alert != nil {
			firing = append(firing, e.Alert)
		}
	}
	slices.SortFunc(firing, func(a, b *pb.Alert) int {
		return cmp.Or(a.Since.AsTime().Compare(b.Since.AsTime()), cmp.Compare(a.Shop+a.Title, b.Shop+b.Title))
	})
	return firing, err
}
