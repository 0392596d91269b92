package console

import (
	"context"

	"github.com/motlan/motlan/internal/api"
)

func (o *operations) alerts(ctx context.Context, who person) (api.AlertList, error) {
	list := api.AlertList{Alerts: []api.Alert{}}
	firing, err := o.alertStore.Firing(ctx)
	c := o.Config.Get()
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
