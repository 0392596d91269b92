package erase

import (
	"context"
	"errors"
	"slices"

	"github.com/motlan/motlan/internal/destination/token"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// eraseRemovedShop takes what a shop needs only while it works.
func (e *erasure) eraseRemovedShop(ctx context.Context) error {
	if !e.All || e.DryRun || e.Config.ShopByID(e.Shop) != nil {
		return nil
	}
	remove := func(bucket bus.Bucket, pattern string) error {
		keys, err := e.Bus.Keys(ctx, bucket, pattern)
		for i := 0; err == nil && i < len(keys); i++ {
			err = e.Bus.DeleteKeys(ctx, bucket, keys[i]) // one by one, since a pattern would end the bucket's marks
		}
		return err
	}
	return errors.Join(
		remove(bus.Tokens, e.Shop+".*"), e.eraseRefreshTokens(ctx),
		remove(bus.Meta, bus.PollKey(e.Shop, ">")), remove(bus.Meta, bus.ReconcileKey("*", e.Shop, "*")),
	)
}

// eraseRefreshTokens removes those that only this shop has used. A stored one is the only copy, and another removed
// shop may return.
func (e *erasure) eraseRefreshTokens(ctx context.Context) error {
	inUse := map[string]bool{}
	for _, to := range e.Config.AllDestinations() {
		inUse[token.KeyOf(to)] = true
	}
	store, err := e.Bus.Store(ctx, bus.Tokens)
	if err != nil {
		return err
	}
	keys, err := e.Bus.Keys(ctx, bus.Tokens, token.RefreshPrefix+"*")
	for i := 0; err == nil && i < len(keys); i++ {
		var unused bool
		_, _, err = kv.Table[*pb.Token]{Store: store}.Change(ctx, keys[i], func(stored *pb.Token) (changed bool) {
			if unused = slices.Equal(stored.Owners, []string{e.Shop}) && !inUse[keys[i]]; !unused {
				drop(&stored.Owners, func(owner string) bool { return owner == e.Shop }, &changed)
			}
			return changed
		})
		if err == nil && unused {
			err = e.Bus.DeleteKeys(ctx, bus.Tokens, keys[i])
		}
	}
	return err
}
