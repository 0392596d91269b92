package console

import (
	"context"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/history"
)

func (o *operations) reload(ctx context.Context, in *onAll[api.Reload]) (api.Reloaded, error) {
	o.reloading.Lock()
	defer o.reloading.Unlock()
	force, before := orZero(in.Body).Force, o.Config.Get()
	lagging, err := o.Reload(ctx, force)
	if err != nil {
		return api.Reloaded{}, invalid(phrase.New("refusal.reload_failed", "Problems", err))
	}
	o.Log.Info().Str("by", in.who.Name).Bool("force", force).Msg("reloaded on request")
	c, action := o.Config.Get(), "reload"
	if force {
		action = "force_reload"
	}
	o.remember(ctx, in.who, history.Reloads, history.Reloaded(action, before, c))
	done := api.Reloaded{Shops: len(c.Shops), Flows: len(c.Flows), Lagging: lagging, Config: c.ID(), Changes: changesOf(before, c)}
	users, err := o.users.List(ctx)
	if err != nil {
		o.Log.Warn().Err(err).Msg("cannot tell whether the reload left a user with no shop")
	}
	for _, u := range users {
		if !u.Disabled && !personOf(u).SeesAll() && !slices.ContainsFunc(u.Shops, func(id string) bool { return c.ShopByID(id) != nil }) {
			done.UsersWithoutShop = append(done.UsersWithoutShop, u.Name)
		}
	}
	return done, nil
}
