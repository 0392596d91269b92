package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/monitor/notice"
	"github.com/motlan/motlan/internal/store/index"
)

// manualWindow is the period over which the share of runs that needed a person is taken.
const manualWindow = 24 * time.Hour

// counts is what the index counts at one moment, for one shop or for all, with the gates at that moment.
type counts struct {
	id       string // of the shop, if they are one shop's
	now      time.Time
	totals   []index.Total
	volumes  []index.Volume
	backlogs []index.Backlog
	piles    []index.DeadCount
	causes   []index.Cause
	gates    monitor.GateSet
}

type statusQuery struct {
	Caller
	api.StatusQuery
}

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

func (o *operations) counts(ctx context.Context) (counts, error) {
	n := counts{now: o.Bus.Now()}
	var errs [6]error
	n.totals, errs[0] = o.Index.Totals(ctx)
	n.volumes, errs[1] = o.Index.Volumes(ctx, n.now.Add(-manualWindow))
	n.backlogs, errs[2] = o.Index.Backlogs(ctx)
	n.piles, errs[3] = o.Index.DeadCounts(ctx)
	n.gates, errs[4] = o.ReadGates(ctx)
	n.causes, errs[5] = o.Index.Causes(ctx)
	return n, errors.Join(errs[:]...)
}

// shops lists the stored names of the config's shops, and of removed ones that have left runs behind.
func (n counts) shops(c *config.Config) []string {
	ids := map[string]bool{}
	for _, shop := range c.Shops {
		ids[shop.ID()] = true
	}
	for _, total := range n.totals {
		ids[total.Shop] = true
	}
	return slices.Collect(maps.Keys(ids))
}

func (n counts) of(shop string) counts {
	n = n.within(func(id string) bool { return id == shop })
	n.id = shop
	return n
}

func (n counts) within(shops func(id string) bool) counts {
	return counts{
		now:      n.now,
		gates:    n.gates,
		totals:   filtered(n.totals, func(t index.Total) bool { return shops(t.Shop) }),
		volumes:  filtered(n.volumes, func(v index.Volume) bool { return shops(v.Shop) }),
		backlogs: filtered(n.backlogs, func(b index.Backlog) bool { return shops(b.Shop) }),
		piles:    filtered(n.piles, func(p index.DeadCount) bool { return shops(p.Shop) }),
		causes:   filtered(n.causes, func(c index.Cause) bool { return shops(c.Shop) }),
	}
}

func (n counts) figures() api.Figures {
	f := api.Figures{Runs: map[string]int{}}
	for _, state := range runStates {
		f.Runs[state.Name()] = 0
	}
	for _, total := range n.totals {
		f.Runs[total.State.Name()] += total.Runs
	}
	for _, cause := range n.causes {
		f.AwaitingPerson += cause.Runs
	}
	var runs, manual int
	for _, volume := range n.volumes {
		runs, manual = runs+volume.Runs, manual+volume.Manual
	}
	f.ManualRate = float64(manual) / float64(max(runs, 1))
	for _, backlog := range n.backlogs {
		f.LongestWaitSeconds = max(f.LongestWaitSeconds, n.waited(backlog))
	}
	return f
}

// queued counts the runs that wait to call a destination, or with none any.
func (n counts) queued(destination string) (runs int) {
	for _, backlog := range n.backlogs {
		if matches(destination, backlog.Destination) {
			runs += backlog.Runs - backlog.Running
		}
	}
	return runs
}

func (n counts) waited(b index.Backlog) float64 {
	return max(n.now.Sub(b.Since.Time), 0).Round(time.Millisecond).Seconds()
}

func (o *operations) alerts(ctx context.Context, in *Caller) (api.AlertList, error) {
	list := api.AlertList{Alerts: []api.Alert{}}
	firing, err := o.Alerts.Firing(ctx)
	c := o.Config.Get()
	for _, a := range firing {
		if !in.who.Sees(a.Shop) {
			continue
		}
		wording := notice.For(c, c.ShopByID(a.Shop)).Read(a, languageOf(ctx))
		list.Alerts = append(list.Alerts, api.Alert{
			Kind: a.Kind, Shop: flow.ShopName(c, a.Shop), About: a.About, Since: a.Since.AsTime(),
			Message: wording.Title + "\n" + wording.Text, Commands: wording.Commands,
		})
	}
	return list, err
}
