package console

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/store/index"
)

const activityWindow = 31 * 24 * time.Hour

func (o *operations) activity(ctx context.Context, who person, q api.ActivityQuery) (api.Activity, error) {
	c, out := o.Config.Get(), api.Activity{Hours: []api.Hour{}, Sources: []api.Heard{}}
	hours, err := fetchVisible(who, shopID(c, q.Shop), func(shop string) ([]index.Hour, error) {
		return o.Index.Hours(ctx, shop, o.Bus.Now().Add(-activityWindow))
	})
	if err != nil {
		return out, err
	}
	slices.SortFunc(hours, func(a, b index.Hour) int { return a.Start.Compare(b.Start) })
	for _, hour := range hours {
		if n := len(out.Hours); n == 0 || !out.Hours[n-1].Start.Equal(hour.Start) {
			out.Hours = append(out.Hours, api.Hour{Start: hour.Start})
		}
		sum := &out.Hours[len(out.Hours)-1]
		sum.Runs, sum.Manual = sum.Runs+hour.Runs, sum.Manual+hour.Manual
	}
	for _, shop := range who.shops(c) {
		if !matches(q.Shop, shop.Slug) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(shop.Sources)) {
			heard := api.Heard{Shop: shop.Slug, Source: name, Platform: shop.Sources[name].Platform}
			if heard.LastEventAt, err = o.Bus.LastEventTime(ctx, shop.ID(), name); err != nil {
				return out, err
			}
			out.Sources = append(out.Sources, heard)
		}
	}
	return out, nil
}
