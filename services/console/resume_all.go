package console

import (
	"context"
	"errors"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// resumeAll ends the doubt first, so that the runs that the pauses were holding do not die of that doubt.
func (o *operations) resumeAll(ctx context.Context, in *onAll[api.ResumeAll]) (result api.Resumed, err error) {
	request := orZero(in.Body)
	result.Resumed = []api.ShopDestination{}
	if request.GapChecked {
		if result.GapChecked, err = o.endGapDoubt(ctx); err != nil {
			return result, err
		}
	}
	c := o.Config.Get()
	var paused []*config.Destination
	var shops []*config.Shop
	for _, shop := range in.who.shops(c) {
		if err := o.Ledger.CheckNotMoving(ctx, shop.ID()); errors.As(err, new(run.NotAllowedError)) {
			result.Moving = append(result.Moving, shop.Slug)
			continue
		} else if err != nil {
			return result, err
		}
		shops = append(shops, shop)
		for _, to := range shownDestinations(c, shop) {
			g, err := o.Gates.Read(ctx, to)
			if err != nil {
				return result, err
			}
			if g.For(shop.ID()).IsPaused() {
				paused = append(paused, to)
				result.Resumed = append(result.Resumed, api.ShopDestination{Shop: shop.Slug, Destination: to.Name})
			}
		}
	}
	for _, to := range paused {
		if err := o.Gates.Resume(ctx, to); err != nil {
			return result, err
		}
	}
	for _, shop := range shops {
		if err := o.resumeIfPaused(ctx, in.who, c, shop, result.Resumed); err != nil {
			return result, err
		}
	}
	o.remember(ctx, in.who, history.Topic{Shop: history.Installation, Kind: history.Pause},
		&pb.HistoryEntry{Action: "resume_all", Note: maskedNote(c, request.Remark)})
	o.Log.Info().Int("destinations", len(paused)).Bool("gap_checked", result.GapChecked).Str("by", in.who.Name).
		Str("note", maskedNote(c, request.Remark)).Msg("resumed all")
	return result, nil
}

// resumeIfPaused ends the pause of a whole shop, and tells its history if that or one of resumed was the shop's.
func (o *operations) resumeIfPaused(ctx context.Context, who person, c *config.Config, shop *config.Shop, resumed []api.ShopDestination) error {
	paused, err := o.Gates.ShopIsPaused(ctx, shop.ID())
	if err != nil || !paused && !slices.ContainsFunc(resumed, func(d api.ShopDestination) bool { return d.Shop == shop.Slug }) {
		return err
	}
	if err := o.Gates.ResumeShop(ctx, c, shop); err != nil {
		return err
	}
	o.remember(ctx, who, history.Topic{Shop: shop.ID(), Kind: history.Pause}, &pb.HistoryEntry{Action: "resume_shop"})
	return nil
}

// endGapDoubt covers the runs still to come, and those that have begun since the restore.
func (o *operations) endGapDoubt(ctx context.Context) (restored bool, err error) {
	if restored, err = o.Ledger.MarkGapChecked(ctx); err != nil || !restored {
		return false, err
	}
	if err := o.Index.CatchUp(ctx); err != nil {
		return false, err
	}
	ids, err := o.Index.Unfinished(ctx)
	for _, id := range ids {
		_, err := o.Ledger.Change(ctx, id, func(r *pb.Run) error {
			if !run.EndGapDoubt(r) {
				return ledger.ErrUnchanged
			}
			return nil
		})
		if err != nil && !errors.Is(err, kv.ErrNotFound) && !errors.Is(err, kv.ErrUnreadable) {
			return false, err
		}
	}
	return true, err
}
