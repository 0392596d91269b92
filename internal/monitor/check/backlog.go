package check

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
)

func backlog() Check {
	return Check{alert.Kind{Name: "backlog", Audience: alert.Technical}, findBacklogs}
}

// waitingRunsRule fires when the oldest run for a destination has waited too long. Time under a pause does not count.
func waitingRunsRule(e *evaluation, shop *config.Shop, g gate.Gate, count int, since time.Time) {
	t, limit := e.topic(shop, g.To.Name), shop.Alerts.Backlog.Duration
	e.fireIf(g.Waited(e.countFrom(t, since), e.now) >= limit, alert.Finding{Topic: t, Count: count, Since: since, Limit: limit})
}

// waitingEventsRule fires when a shop's oldest event has waited too long for the classifier.
func waitingEventsRule(e *evaluation, shop *config.Shop, since time.Time) {
	t, limit := e.topic(shop, ""), shop.Alerts.Backlog.Duration
	e.fireIf(e.now.Sub(e.countFrom(t, since)) >= limit, alert.Finding{Topic: t, Variant: "events", Since: since, Limit: limit})
}

func findBacklogs(ctx context.Context, p *Pass, e *evaluation) error {
	if err := eachBacklog(ctx, p, e, waitingRunsRule); err != nil {
		return err
	}
	return findWaitingEvents(ctx, p, e)
}

// eachBacklog gives a rule each destination that runs wait for, with their count and the time of the oldest.
func eachBacklog(ctx context.Context, p *Pass, e *evaluation, rule func(*evaluation, *config.Shop, gate.Gate, int, time.Time)) error {
	if err := p.catchUp(); err != nil {
		return err
	}
	backlogs, err := p.Index.Backlogs(ctx)
	if err != nil {
		return err
	}
	gates, err := p.AllGates()
	if err != nil {
		return err
	}
	for _, backlog := range backlogs {
		shop := p.Config.ShopByID(backlog.Shop)
		if shop == nil || p.Config.Destination(shop, backlog.Destination) == nil {
			continue // the sweep moves or stops these runs
		}
		g, err := gates.Of(p.Config.Destination(shop, backlog.Destination))
		if err != nil {
			return err
		}
		rule(e, shop, g.For(shop.ID()), backlog.Runs, backlog.Since.Time)
	}
	return nil
}

func findWaitingEvents(ctx context.Context, p *Pass, e *evaluation) error {
	var shops []string
	var overdue time.Time // for the shop with the shortest limit
	for _, shop := range p.Config.Shops {
		shops = append(shops, shop.ID())
		if limit := p.Now.Add(-shop.Alerts.Backlog.Duration); limit.After(overdue) {
			overdue = limit
		}
	}
	waiting, err := p.Bus.Unclassified(ctx, shops, overdue)
	for id, oldest := range waiting {
		if shop := p.Config.ShopByID(id); shop != nil {
			waitingEventsRule(e, shop, oldest)
		}
	}
	return err
}
