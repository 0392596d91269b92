package watchdog

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/store/index"
)

// Each function here and in sources.go gathers facts and puts them before alert.Rules.

func (p pass) storage(ctx context.Context, rules *alert.Rules) error {
	room, err := p.Bus.Capacity(ctx, p.config.NATS.MaxStorage)
	rules.Storage(room.Share(), room.Full(), room.LimitedBy)
	return err
}

func (p pass) gates(ctx context.Context, rules *alert.Rules) error {
	gates, err := p.allGates.Read(ctx)
	if err != nil {
		return err
	}
	owners := map[*config.Destination]*config.Shop{}
	for _, shop := range p.config.Shops {
		for _, to := range p.config.DestinationsOf(shop) {
			if owners[to] = shop; shop.Destinations[to.Name] != to {
				owners[to] = nil
			}
		}
	}
	for to, shop := range owners {
		g, err := gates.Of(to)
		if err != nil {
			return err
		}
		rules.Gate(shop, g)
	}
	return nil
}

// deadRuns holds each shop's dead runs in the order they died.
type deadRuns map[*config.Shop][]index.Death

func (p pass) deadByShop(ctx context.Context) (deadRuns, error) {
	deaths, err := p.Index.Deaths(ctx)
	dead := deadRuns{}
	for _, death := range deaths {
		if shop := p.config.ShopByID(death.Shop); shop != nil {
			dead[shop] = append(dead[shop], death)
		}
	}
	return dead, err
}

func (dead deadRuns) judge(_ context.Context, rules *alert.Rules) error {
	for shop, deaths := range dead {
		rules.DeadLetters(shop, len(deaths), deaths[0].At)
	}
	return nil
}

func (p pass) errorRates(ctx context.Context, rules *alert.Rules) error {
	for _, shop := range p.config.Shops {
		today, err := p.openedSince(ctx, shop, calendar.Midnight(shop, p.now, 0))
		if err != nil {
			return err
		}
		rules.ErrorRate(shop, today.Runs, today.Manual)
	}
	return nil
}

// openedSince adds up the index's hours. It counts run by run only before the first whole hour,
// as in a zone that is off by half of one.
func (p pass) openedSince(ctx context.Context, shop *config.Shop, from time.Time) (sum index.Period, err error) {
	whole := from.Add(time.Hour - 1).Truncate(time.Hour)
	if whole.After(from) {
		if sum, err = p.Index.Period(ctx, shop.ID(), from, whole); err != nil {
			return sum, err
		}
	}
	hours, err := p.Index.Hours(ctx, shop.ID(), whole)
	for _, hour := range hours {
		sum.Runs, sum.Manual = sum.Runs+hour.Runs, sum.Manual+hour.Manual
	}
	return sum, err
}

func (p pass) backlogs(ctx context.Context, rules *alert.Rules) error {
	backlogs, err := p.Index.Backlogs(ctx)
	if err != nil {
		return err
	}
	gates, err := p.allGates.Read(ctx)
	if err != nil {
		return err
	}
	for _, backlog := range backlogs {
		shop := p.config.ShopByID(backlog.Shop)
		if shop == nil || p.config.Destination(shop, backlog.Destination) == nil {
			continue // the sweep's
		}
		g, err := gates.Of(p.config.Destination(shop, backlog.Destination))
		if err != nil {
			return err
		}
		rules.WaitingRuns(shop, g, backlog.Runs, backlog.Since)
	}
	return p.unclassified(ctx, rules)
}

func (p pass) unclassified(ctx context.Context, rules *alert.Rules) error {
	var shops []string
	var overdue time.Time // for the least patient shop
	for _, shop := range p.config.Shops {
		shops = append(shops, shop.ID())
		if limit := p.now.Add(-shop.Alerts.Backlog.Duration); limit.After(overdue) {
			overdue = limit
		}
	}
	waiting, err := p.Bus.Unclassified(ctx, shops, overdue)
	for id, oldest := range waiting {
		if shop := p.config.ShopByID(id); shop != nil {
			rules.WaitingEvents(shop, oldest)
		}
	}
	return err
}
