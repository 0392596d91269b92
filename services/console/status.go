package console

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
)

func (o *operations) status(ctx context.Context, q *statusQuery) (api.Status, error) {
	c := o.Config.Get()
	if q.Shop != "" {
		if err := q.who.checkShop(c, q.Shop); err != nil {
			return api.Status{}, err
		}
	}
	return o.statusOf(ctx, q.who, c, q.Shop)
}

// statusOf is about the shops that who sees, or about the one of them that is named.
func (o *operations) statusOf(ctx context.Context, who person, c *config.Config, name string) (api.Status, error) {
	status := api.Status{Shops: []api.ShopStatus{}, Freshness: o.catchUp(ctx)}
	all, err := o.counts(ctx)
	if err != nil {
		return status, err
	}
	wanted := func(id string) bool { return who.Sees(id) && matches(shopID(c, name), id) }
	ids := filtered(all.shops(c), wanted)
	if name != "" && len(ids) == 0 {
		_, err := findShop(c, name)
		return status, err
	}
	troubles, troublesErr := o.troubles(ctx, who, c, all)
	days, daysErr := o.Index.Days(ctx, midnights(c, ids, all.now))
	if err := errors.Join(troublesErr, daysErr); err != nil {
		return status, err
	}
	status.Figures = all.within(wanted).figures()
	status.Troubles = filtered(troubles, func(t api.Trouble) bool { return t.Shop == "" })
	for _, day := range days {
		entry, err := shopStatus(who, c, all.of(day.Shop), troubles)
		if err != nil {
			return status, err
		}
		entry.OrdersToday, entry.LastHeard = day.Orders, day.LastHeard.Time
		status.Shops = append(status.Shops, entry)
	}
	slices.SortFunc(status.Shops, func(a, b api.ShopStatus) int { return cmp.Compare(a.Shop, b.Shop) })
	return status, nil
}

// midnights says when each shop's day began. A removed shop has no today.
func midnights(c *config.Config, ids []string, now time.Time) map[string]time.Time {
	starts := map[string]time.Time{}
	for _, id := range ids {
		starts[id] = now
		if shop := c.ShopByID(id); shop != nil {
			year, month, day := now.In(shop.Timezone.Location).Date()
			starts[id] = time.Date(year, month, day, 0, 0, 0, 0, shop.Timezone.Location)
		}
	}
	return starts
}

func shopStatus(who person, c *config.Config, n counts, troubles []api.Trouble) (api.ShopStatus, error) {
	shop := c.ShopByID(n.id)
	s := api.ShopStatus{
		Shop: flow.ShopName(c, n.id), Figures: n.figures(), Waiting: n.queued(""), Removed: shop == nil,
		Destinations: []api.DestinationStatus{}, Troubles: []api.Trouble{},
	}
	for _, t := range troubles {
		if t.Shop == s.Shop {
			s.Troubles, s.Paused = append(s.Troubles, t), s.Paused || t.Kind == api.TroublePaused
		}
	}
	if s.Removed {
		return s, nil
	}
	for _, to := range shownDestinations(c, shop) {
		destination, err := destinationStatus(who, c, to, n)
		if err != nil {
			return s, err
		}
		s.Destinations = append(s.Destinations, destination)
	}
	return s, nil
}
