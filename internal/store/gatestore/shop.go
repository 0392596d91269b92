package gatestore

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/gate"
)

// WholeShop names the gate that says whether a shop is paused. No call goes through it: each gate that the shop calls
// inherits its pause. No destination can have this name.
func WholeShop(shopID string) *config.Destination { return &config.Destination{ID: shopID + "._shop"} }

// ShopIsPaused reports whether PauseShop is in force.
func (s *Store) ShopIsPaused(ctx context.Context, shopID string) (bool, error) {
	g, err := s.Read(ctx, WholeShop(shopID))
	return g.IsPaused(), err
}

// PauseShop stops all of a shop's calls until ResumeShop. Other shops still call its channels.
func (s *Store) PauseShop(ctx context.Context, c *config.Config, shop *config.Shop, by, note string) error {
	if err := s.Pause(ctx, WholeShop(shop.ID()), by, note); err != nil {
		return err
	}
	return s.changeAll(ctx, c, shop, func(g gate.Gate, now time.Time) bool { return g.Pause(by, note, now) })
}

// ResumeShop ends every pause of a shop. That of a whole channel stays.
func (s *Store) ResumeShop(ctx context.Context, c *config.Config, shop *config.Shop) error {
	if err := s.changeAll(ctx, c, shop, gate.Gate.Resume); err != nil {
		return err
	}
	return s.Resume(ctx, WholeShop(shop.ID()))
}

// KeepShopPaused extends a shop's pause, if it has one, to the destinations that c has given it since.
func (s *Store) KeepShopPaused(ctx context.Context, c *config.Config, shop *config.Shop) error {
	whole, err := s.Read(ctx, WholeShop(shop.ID()))
	if err != nil || !whole.IsPaused() {
		return err
	}
	return s.changeAll(ctx, c, shop, func(g gate.Gate, now time.Time) bool { return g.InheritPause(whole, now) })
}

// changeAll edits the shop's view of its own destinations and of every channel, since its flows may come to call any.
func (s *Store) changeAll(ctx context.Context, c *config.Config, shop *config.Shop, edit func(gate.Gate, time.Time) bool) error {
	for _, to := range slices.AppendSeq(slices.Collect(maps.Values(shop.Destinations)), maps.Values(c.Channels)) {
		if err := s.change(ctx, to, func(g gate.Gate, now time.Time) bool { return edit(g.For(shop.ID()), now) }); err != nil {
			return err
		}
	}
	return nil
}
