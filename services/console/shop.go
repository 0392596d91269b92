package console

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/intake"
)

func (o *operations) shop(ctx context.Context, in *ofShop) (out api.ShopDetail, _ error) {
	c := o.Config.Get()
	shop, err := findShop(c, in.Shop)
	if err != nil {
		return out, err
	}
	status, err := o.statusOf(ctx, in.who, c, shop.Slug)
	if err != nil {
		return out, err
	}
	out = api.ShopDetail{ShopStatus: status.Shops[0], Freshness: status.Freshness, Sources: []api.ShopSource{}, Flows: []api.ShopFlow{}}
	for _, f := range c.FlowsOf(shop) {
		shown := api.ShopFlow{Flow: f.Name, Title: f.Title(), Source: f.On.Source, Events: f.On.Events}
		for _, step := range f.Steps {
			if step.To != "" && !slices.Contains(shown.Calls, step.To) {
				shown.Calls = append(shown.Calls, step.To)
			}
		}
		out.Flows = append(out.Flows, shown)
	}
	for _, source := range config.InOrder(shop.Sources) {
		shown, err := o.shopSource(ctx, c, shop, source)
		if err != nil {
			return out, err
		}
		out.Sources = append(out.Sources, shown)
	}
	for _, t := range out.Troubles {
		if i := slices.IndexFunc(out.Sources, func(s api.ShopSource) bool { return s.Source == t.About }); i >= 0 && t.Kind == api.TroubleRejected {
			out.Sources[i].Rejected = t.Count
		}
	}
	return out, nil
}

func (o *operations) shopSource(ctx context.Context, c *config.Config, shop *config.Shop, source *config.Source) (out api.ShopSource, err error) {
	out.Heard = api.Heard{Shop: shop.Slug, Source: source.Name, Platform: source.Platform}
	if out.LastEventAt, err = o.Bus.LastEventTime(ctx, shop.ID(), source.Name); err != nil || source.Descriptor.NoWebhook {
		return out, err
	}
	out.URL = api.WebhookURL(c.Server, shop, source)
	last, err := intake.LastRejection(ctx, o.Bus, shop.ID(), source.Name)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return out, nil
	} else if err == nil {
		out.LastRefusal = new(rejectedEvent(ctx, c, last))
	}
	return out, err
}
