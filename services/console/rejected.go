package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
)

// plainName is what may stand in a subject: no wildcard, no dot.
var plainName = regexp.MustCompile(`^[a-z0-9-]{0,200}$`)

// rejections reads the stream itself: it is small, and its messages leave in any order.
func (d *desk) rejections(
	ctx context.Context, who person, c *config.Config, f index.EventFilter,
) (api.EventList, error) {
	list := api.EventList{Events: []api.Event{}}
	if f.Text != "" {
		return list, invalid("rejected requests cannot be searched, since anyone may have sent them; leave out q")
	}
	if !plainName.MatchString(f.Shop) || !plainName.MatchString(f.Source) {
		return list, nil
	}
	rows, err := gather(who, f.Shop, func(shop string) ([]bus.Rejection, error) {
		return d.Bus.Rejections(ctx, shop, f.Source, f.Before, f.Limit)
	})
	slices.SortFunc(rows, func(a, b bus.Rejection) int { return cmp.Compare(b.Sequence, a.Sequence) })
	if size := f.Limit - 1; len(rows) > size {
		rows, list.Next = rows[:size], strconv.FormatUint(rows[size-1].Sequence, 10)
	}
	for _, r := range rows {
		list.Events = append(list.Events, api.Event{
			Shop: shopName(c, r.Shop), Source: r.Source, ReceivedAt: r.ReceivedAt, Size: r.Size,
			Outcome: api.EventRejected, Reason: r.Reason, Findings: []api.Finding{},
		})
	}
	return list, err
}

func (d *desk) reverify(ctx context.Context, who person, shopName, name string, _ api.Remark) (api.Reverified, error) {
	c := d.Config.Get()
	shop, err := findShop(c, shopName)
	if err != nil {
		return api.Reverified{}, err
	}
	source := shop.Sources[name]
	if source == nil {
		return api.Reverified{}, noSuch("source", name, slices.Collect(maps.Keys(shop.Sources)))
	}
	count, err := intake.Reverify(ctx, d.Bus, c, shop, source)
	d.Log.Info().Str("shop", shop.Slug).Str("source", name).Str("by", who.Name).
		Int("admitted", count.Admitted).Msg("verified rejected requests again")
	if errors.Is(err, intake.ErrStoreFull) {
		err = refusal(http.StatusServiceUnavailable, "stopped after admitting %d: %s", count.Admitted, err)
	}
	return api.Reverified(count), err
}
