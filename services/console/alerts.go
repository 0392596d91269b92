package console

import (
	"context"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/monitor/notice"
)

func (o *operations) alerts(ctx context.Context, in *Caller) (api.AlertList, error) {
	list := api.AlertList{Alerts: []api.Alert{}}
	firing, err := o.Alerts.Firing(ctx)
	c := o.Config.Get()
	for _, a := range firing {
		if !in.who.Sees(a.Shop) {
			continue
		}
		wording := notice.For(c, c.ShopByID(a.Shop)).Read(a, languageOf(ctx))
		list.Alerts = append(list.Alerts, api.Alert{
			Kind: a.Kind, Shop: flow.ShopName(c, a.Shop), About: a.About, Since: a.Since.AsTime(),
			Message: wording.Title + "\n" + wording.Text, Commands: wording.Commands,
		})
	}
	return list, err
}
