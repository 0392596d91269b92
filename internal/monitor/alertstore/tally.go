package alertstore

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// TallyKey is where a shop's costs and outages are stored.
func TallyKey(shop *config.Shop) string { return bus.TallyKey(shop.ID()) }

// Tally is nil until a watchdog has seen the shop.
func (s *Store) Tally(ctx context.Context, shop *config.Shop) (*pb.Tally, error) {
	memo, _, err := s.table.Get(ctx, TallyKey(shop))
	return memo.GetTally(), kv.IgnoreNotFound(err)
}
