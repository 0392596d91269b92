package console

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor"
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
