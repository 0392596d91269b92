package console

import (
	"context"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

func (o *operations) me(ctx context.Context, who person) (api.Me, error) {
	c := o.Config.Get()
	me := api.Me{Name: who.Name, Role: who.Role.Name(), EveryShop: who.SeesAll(), Shops: []api.Shop{}}
	for _, shop := range who.shops(c) {
		shown := api.Shop{
			Shop: shop.Slug, Name: shop.Name, Timezone: shop.Timezone.String(), Language: shop.Language,
			Sources: slices.AppendSeq([]string{}, maps.Keys(shop.Sources)),
		}
		slices.Sort(shown.Sources)
		shown.Reconciled = filtered(shop.Flows, func(name string) bool { return c.Flows[name].Reconcile != nil })
		me.Shops = append(me.Shops, shown)
	}
	o.catchUp(ctx)
	totals, err := o.Index.Totals(ctx)
	for _, total := range totals {
		if total.State == run.Dead && who.Sees(total.Shop) {
			me.AwaitingPerson += total.Runs
		}
	}
	return me, err
}
