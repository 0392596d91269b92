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
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/mirror"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// manualWindow is the period over which the share of runs that needed a person is taken.
const manualWindow = 24 * time.Hour

// A census is what the index counts at one moment, for one shop or for all, and the gates as they stood.
type census struct {
	now      time.Time
	totals   []index.Total
	volumes  []index.Volume
	backlogs []index.Backlog
	piles    []index.Pile
	gates    mirror.GateSet
}

func (d *desk) status(ctx context.Context, who person) (api.Status, error) {
	c := d.Config.Get()
	status := api.Status{Shops: []api.ShopStatus{}, Freshness: d.catchUp(ctx)}
	all, err := d.census(ctx)
	if err != nil {
		return status, err
	}
	status.Figures = all.within(who.Sees).figures()
	for _, id := range only(all.shops(c), who.Sees) {
		counted := all.of(id)
		entry := api.ShopStatus{Shop: shopName(c, id), Figures: counted.figures(), Destinations: []api.DestinationStatus{}}
		if shop := c.ShopByID(id); shop != nil {
			for _, to := range shownDestinations(c, shop) {
				destination, err := destinationStatus(who, c, to, counted)
				if err != nil {
					return status, err
				}
				entry.Destinations = append(entry.Destinations, destination)
			}
		}
		status.Shops = append(status.Shops, entry)
	}
	slices.SortFunc(status.Shops, func(a, b api.ShopStatus) int { return cmp.Compare(a.Shop, b.Shop) })
	return status, nil
}

func (d *desk) census(ctx context.Context) (census, error) {
	n := census{now: d.Bus.Now()}
	var errs [5]error
	n.totals, errs[0] = d.Index.Totals(ctx)
	n.volumes, errs[1] = d.Index.Volumes(ctx, n.now.Add(-manualWindow))
	n.backlogs, errs[2] = d.Index.Backlogs(ctx)
	n.piles, errs[3] = d.Index.Piles(ctx)
	n.gates, errs[4] = d.allGates.Read(ctx)
	return n, errors.Join(errs[:]...)
}

// shops lists the stored names of the config's shops, and of removed ones that have left runs behind.
func (n census) shops(c *config.Config) []string {
	ids := map[string]bool{}
	for _, shop := range c.Shops {
		ids[shop.ID()] = true
	}
	for _, total := range n.totals {
		ids[total.Shop] = true
	}
	return slices.Collect(maps.Keys(ids))
}

func (n census) of(shop string) census {
	return n.within(func(id string) bool { return id == shop })
}

func (n census) within(shops func(id string) bool) census {
	return census{
		now:      n.now,
		gates:    n.gates,
		totals:   only(n.totals, func(t index.Total) bool { return shops(t.Shop) }),
		volumes:  only(n.volumes, func(v index.Volume) bool { return shops(v.Shop) }),
		backlogs: only(n.backlogs, func(b index.Backlog) bool { return shops(b.Shop) }),
		piles:    only(n.piles, func(p index.Pile) bool { return shops(p.Shop) }),
	}
}

func (n census) figures() api.Figures {
	f := api.Figures{Runs: map[string]int{}}
	for _, state := range words[pb.State](pb.State_name) {
		f.Runs[state.Name()] = 0
	}
	for _, total := range n.totals {
		f.Runs[total.State.Name()] += total.Runs
	}
	f.AwaitingPerson = f.Runs[run.Dead.Name()]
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

func (n census) waited(b index.Backlog) float64 {
	return max(n.now.Sub(b.Since), 0).Round(time.Millisecond).Seconds()
}
