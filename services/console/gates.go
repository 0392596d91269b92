package console

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/history"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (o *operations) pause(ctx context.Context, in *onShop[api.Remark]) (api.DestinationStatus, error) {
	return o.changeGate(ctx, in, "pause", "paused", func(to *config.Destination) error {
		return o.Gates.Pause(ctx, to, in.who.Name, maskedNote(o.Config.Get(), orZero(in.Body)))
	})
}

func (o *operations) resume(ctx context.Context, in *onShop[api.Remark]) (api.DestinationStatus, error) {
	return o.changeGate(ctx, in, "resume", "resumed", func(to *config.Destination) error {
		if shop := o.Config.Get().Shops[in.Shop]; shop != nil {
			if err := o.Ledger.CheckNotMoving(ctx, shop.ID()); err != nil {
				return err
			}
		}
		return o.Gates.Resume(ctx, to)
	})
}

func (o *operations) changeGate(
	ctx context.Context, in *onShop[api.Remark], action, verb string, change func(*config.Destination) error,
) (none api.DestinationStatus, _ error) {
	c := o.Config.Get()
	shop, err := findShop(c, in.Shop)
	if err != nil {
		return none, err
	}
	shown := shownDestinations(c, shop)
	to := c.Destination(shop, in.Name)
	if !slices.Contains(shown, to) {
		var names []string
		for _, known := range shown {
			names = append(names, known.Name)
		}
		return none, noSuch("destination", in.Name, names)
	}
	if !in.who.controls(c, to) {
		return none, forbidden(phrase.New("refusal.shared_channel", "Name", in.Name))
	}
	if err := change(to); err != nil {
		return none, err
	}
	o.Log.Info().Str("shop", shop.Slug).Str("destination", in.Name).Str("by", in.who.Name).Msg(verb)
	topic := history.Topic{Shop: shop.ID(), Kind: history.Pause}
	if isChannel(c, to) {
		topic.Shop = history.Installation
	}
	o.remember(ctx, in.who, topic, &pb.HistoryEntry{Action: action, About: to.Name, Note: maskedNote(c, orZero(in.Body))})
	o.catchUp(ctx)
	all, err := o.counts(ctx)
	if err != nil {
		return none, err
	}
	return destinationStatus(in.who, c, to, all.of(shop.ID()))
}

// maskedNote masks a note that is about no one record.
func maskedNote(c *config.Config, r api.Remark) string { return flow.Masker(c, nil).Text(r.Note) }

// shownDestinations lists the shop's own destinations and the channels that its steps call.
func shownDestinations(c *config.Config, shop *config.Shop) []*config.Destination {
	all := slices.AppendSeq(c.DestinationsOf(shop), maps.Values(shop.Destinations))
	slices.SortFunc(all, func(a, b *config.Destination) int { return cmp.Compare(a.Name, b.Name) })
	return slices.Compact(all)
}

func destinationStatus(who person, c *config.Config, to *config.Destination, shop counts) (api.DestinationStatus, error) {
	g, err := shop.gates.Of(to)
	if err != nil {
		return api.DestinationStatus{}, err
	}
	s := api.DestinationStatus{
		Name: to.Name, Shared: isChannel(c, to), Shut: shutReasons(who, c, to, g.For(shop.id).Shut(shop.now)),
		BudgetCalls: to.Budget.Calls, BudgetMoney: to.Budget.Money,
	}
	s.Open = len(s.Shut) == 0
	if who.controls(c, to) {
		s.CallsToday, s.CostToday = g.Spent(shop.now)
	}
	for _, backlog := range shop.backlogs {
		if backlog.Destination == to.Name {
			s.Waiting, s.Running, s.LongestWaitSeconds = backlog.Runs-backlog.Running, backlog.Running, shop.waited(backlog)
		}
	}
	for _, pile := range shop.piles {
		if f, ok := flow.Find(c, pile.Shop, pile.Flow); ok {
			if call := f.CallFor(pile.Step, pile.Direction); call != nil && call.To == to.Name {
				s.AwaitingPerson += pile.Runs
			}
		}
	}
	return s, nil
}

func shutReasons(who person, c *config.Config, to *config.Destination, reasons []gate.Reason) []api.Shut {
	shut := []api.Shut{}
	for _, reason := range reasons {
		if !who.controls(c, to) {
			reason.By, reason.Note = "", ""
		}
		shut = append(shut, api.Shut(reason))
	}
	return shut
}
