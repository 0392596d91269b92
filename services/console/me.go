package console

import (
	"context"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

func (d *desk) me(ctx context.Context, who person) (api.Me, error) {
	c := d.Config.Get()
	me := api.Me{Name: who.Name, Role: who.Role.Name(), EveryShop: who.SeesAll(), Shops: []api.Shop{}}
	for _, shop := range who.shops(c) {
		shown := api.Shop{
			Shop: shop.Slug, Name: shop.Name, Timezone: shop.Timezone.String(), Language: shop.Language,
			Sources: slices.AppendSeq([]string{}, maps.Keys(shop.Sources)),
		}
		slices.Sort(shown.Sources)
		shown.Reconciled = only(shop.Flows, func(name string) bool { return c.Flows[name].Reconcile != nil })
		me.Shops = append(me.Shops, shown)
	}
	d.catchUp(ctx)
	totals, err := d.Index.Totals(ctx)
	for _, total := range totals {
		if total.State == run.Dead && who.Sees(total.Shop) {
			me.AwaitingPerson += total.Runs
		}
	}
	return me, err
}
