package gatestore

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// ExpireLeases ends every lease now, as if its time had run out. It is for a start of the embedded server, whose
// writer stopped with it. After a clean stop there is none.
func (s *Store) ExpireLeases(ctx context.Context, b *bus.Bus) error {
	entries, err := b.Entries(ctx, bus.Gates, ">")
	if err != nil {
		return err
	}
	expire := func(g *pb.Gate) (changed bool) {
		for _, lease := range g.Leases {
			if now := s.Now(); now.Before(lease.Until.AsTime()) {
				lease.Until, changed = timestamppb.New(now), true
			}
		}
		return changed
	}
	for id, entry := range entries {
		if g, err := s.Table.Decode(entry); err == nil && expire(g) {
			if _, _, err := s.Table.Change(ctx, id, expire); err != nil {
				return err
			}
		}
	}
	return nil
}
