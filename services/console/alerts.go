package console

import (
	"context"

	"github.com/motlan/motlan/internal/api"
)

func (d *desk) alerts(ctx context.Context, who person) (api.AlertList, error) {
	list := api.AlertList{Alerts: []api.Alert{}}
	firing, err := d.memos.Firing(ctx)
	c := d.Config.Get()
	for _, a := range firing {
		if !who.Sees(a.Shop) {
			continue
		}
		list.Alerts = append(list.Alerts, api.Alert{
			Kind: a.Kind, Shop: shopName(c, a.Shop), About: a.About, Message: a.Title + "\n" + a.Message, Since: a.Since.AsTime(),
		})
	}
	return list, err
}
