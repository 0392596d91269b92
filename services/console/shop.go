package console

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/history"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

type ofShop struct {
	Caller
	Shop string `path:"shop"`
}

type onWholeShop struct {
	Caller
	Shop string `path:"shop"`
	Body *api.Remark
}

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

func (o *operations) pauseShop(ctx context.Context, in *onWholeShop) (api.ShopStatus, error) {
	return o.changeShop(ctx, in, "pause_shop", func(c *config.Config, shop *config.Shop, note string) error {
		return o.Gates.PauseShop(ctx, c, shop, in.who.Name, note)
	})
}

func (o *operations) resumeShop(ctx context.Context, in *onWholeShop) (api.ShopStatus, error) {
	return o.changeShop(ctx, in, "resume_shop", func(c *config.Config, shop *config.Shop, _ string) error {
		return o.Gates.ResumeShop(ctx, c, shop)
	})
}

func (o *operations) changeShop(
	ctx context.Context, in *onWholeShop, action string, change func(_ *config.Config, _ *config.Shop, note string) error,
) (none api.ShopStatus, _ error) {
	c := o.Config.Get()
	shop, err := findShop(c, in.Shop)
	if err != nil {
		return none, err
	}
	note := maskedNote(c, orZero(in.Body))
	if err := change(c, shop, note); err != nil {
		return none, err
	}
	o.Log.Info().Str("shop", shop.Slug).Str("action", action).Str("by", in.who.Name).Msg("a shop's pause changed")
	o.remember(ctx, in.who, history.Topic{Shop: shop.ID(), Kind: history.Pause}, &pb.HistoryEntry{Action: action, Note: note})
	status, err := o.statusOf(ctx, in.who, c, shop.Slug)
	if err != nil {
		return none, err
	}
	return status.Shops[0], nil
}
