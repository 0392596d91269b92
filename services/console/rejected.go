package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// plainName is what may stand in a subject: no wildcard, no dot.
var plainName = regexp.MustCompile(`^[a-z0-9-]{0,200}$`)

// rejections reads the stream itself: it is small, and its messages leave in any order.
func (o *operations) rejections(
	ctx context.Context, who person, c *config.Config, f index.EventFilter,
) (api.EventList, error) {
	list := api.EventList{Events: []api.Event{}}
	if f.Text != "" {
		return list, invalid(phrase.New("refusal.search_rejected"))
	}
	if !plainName.MatchString(f.Shop) || !plainName.MatchString(f.Source) {
		return list, nil
	}
	rows, err := intake.ListRejections(ctx, o.Bus, who.among(f.Shop), f.Source, f.Before, f.Limit)
	if size := f.Limit - 1; len(rows) > size {
		rows, list.Next = rows[:size], strconv.FormatUint(rows[size-1].Sequence, 10)
	}
	for _, r := range rows {
		list.Events = append(list.Events, rejectedEvent(ctx, c, r))
	}
	return list, err
}

func rejectedEvent(ctx context.Context, c *config.Config, r intake.Rejection) api.Event {
	var source *config.Source
	if shop := c.ShopByID(r.Shop); shop != nil {
		source = shop.Sources[r.Source]
	}
	return api.Event{
		Shop: flow.ShopName(c, r.Shop), Source: r.Source, ReceivedAt: r.ReceivedAt, Size: r.Size, Findings: []api.Finding{},
		Outcome: api.EventRejected, Reason: cmp.Or(r.Phrase, platform.RefusalReason(source, r.Reason)).In(languageOf(ctx)),
	}
}

func findWebhook(c *config.Config, shopName, name string) (*config.Shop, *config.Source, error) {
	shop, err := findShop(c, shopName)
	if err != nil {
		return nil, nil, err
	}
	source := shop.Sources[name]
	if source == nil || source.Descriptor.NoWebhook {
		err = noSuch("source", name, slices.Collect(maps.Keys(shop.Sources)))
	}
	return shop, source, err
}

func (o *operations) discardRejected(ctx context.Context, in *onShop[api.Remark]) (none api.Discarded, _ error) {
	shop, source, err := findWebhook(o.Config.Get(), in.Shop, in.Name)
	if err != nil {
		return none, err
	}
	kept, err := intake.KeptRejections(ctx, o.Bus)
	if err == nil {
		err = intake.DiscardRejections(ctx, o.Bus, shop.ID(), source.Name)
	}
	if err != nil {
		return none, err
	}
	count := kept[shop.ID()][source.Name]
	o.remember(ctx, in.who, history.Topic{Shop: shop.ID(), Kind: history.Decision},
		&pb.HistoryEntry{Action: "discard", About: source.Name, Count: uint32(count)})
	return api.Discarded{Discarded: count}, nil
}

func (o *operations) reverify(ctx context.Context, in *onShop[api.Remark]) (api.Reverified, error) {
	c := o.Config.Get()
	shop, source, err := findWebhook(c, in.Shop, in.Name)
	if err != nil {
		return api.Reverified{}, err
	}
	count, err := intake.Reverify(ctx, o.Bus, c, shop, source)
	o.Log.Info().Str("shop", shop.Slug).Str("source", in.Name).Str("by", in.who.Name).
		Int("admitted", count.Admitted).Msg("verified rejected requests again")
	o.remember(ctx, in.who, history.Topic{Shop: shop.ID(), Kind: history.Decision},
		&pb.HistoryEntry{Action: "reverify", About: source.Name, Count: uint32(count.Admitted)})
	if errors.Is(err, intake.ErrStoreFull) {
		err = unavailable(phrase.New("refusal.reverify_stopped", "Count", count.Admitted).Because(err))
	}
	return api.Reverified(count), err
}
