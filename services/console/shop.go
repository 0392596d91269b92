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
	"github.com/motlan/motlan/services/console/user"
)

type ofShop struct {
	Caller
	Shop string `path:"shop"`
}

type onWholeShop[Body any] struct {
	Caller
	Shop string `path:"shop"`
	Body *Body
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

func (o *operations) pauseShop(ctx context.Context, in *onWholeShop[api.Remark]) (none api.ShopStatus, _ error) {
	c := o.Config.Get()
	if c.Shops[in.Shop] == nil && in.who.Role == user.Admin {
		// A shop that is being moved in must be paused before a reload lets its polls and schedules write.
		if onDisk, err := o.Candidate(ctx); err == nil && onDisk.Shops[in.Shop] != nil {
			c = onDisk.Config
		}
	}
	shop, err := findShop(c, in.Shop)
	if err != nil {
		return none, err
	}
	note := maskedNote(c, orZero(in.Body))
	if err := o.Gates.PauseShop(ctx, c, shop, in.who.Name, note); err != nil {
		return none, err
	}
	return o.changedShop(ctx, in.who, c, shop, &pb.HistoryEntry{Action: "pause_shop", Note: note})
}

func (o *operations) resumeShop(ctx context.Context, in *onWholeShop[api.ResumeShop]) (none api.ShopStatus, _ error) {
	c, request := o.Config.Get(), orZero(in.Body)
	shop, err := findShop(c, in.Shop)
	switch {
	case err != nil:
		return none, err
	case request.NotMoved && in.who.Role != user.Admin:
		return none, needsRole(user.Admin)
	case request.NotMoved:
		if err := o.Ledger.UnmarkLeft(ctx, shop.ID()); err != nil {
			return none, err
		}
	}
	if err := o.Ledger.CheckNotMoving(ctx, shop.ID()); err != nil {
		return none, err
	}
	if err := o.Gates.ResumeShop(ctx, c, shop); err != nil {
		return none, err
	}
	return o.changedShop(ctx, in.who, c, shop, &pb.HistoryEntry{Action: "resume_shop", Note: maskedNote(c, request.Remark)})
}

// changedShop notes a change to a shop's pause, and returns its status.
func (o *operations) changedShop(
	ctx context.Context, who person, c *config.Config, shop *config.Shop, change *pb.HistoryEntry,
) (none api.ShopStatus, _ error) {
	o.Log.Info().Str("shop", shop.Slug).Str("action", change.Action).Str("by", who.Name).Msg("a shop's pause changed")
	o.remember(ctx, who, history.Topic{Shop: shop.ID(), Kind: history.Pause}, change)
	status, err := o.statusOf(ctx, who, c, shop.Slug)
	if err != nil {
		return none, err
	}
	return status.Shops[0], nil
}
