package month

import (
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/gate"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Tally picks the month's part of what was counted as it happened. It is nil if counting had not begun, and since is
// set if that began within the month.
func (m Month) Tally(t *pb.Tally, copies map[string]uint64, now time.Time) (_ *api.MonthTally, since time.Time) {
	since = latest(t.GetSince().AsTime(), t.GetOutagesDropped().AsTime())
	if t.GetSince() == nil || !since.Before(m.To()) || !m.From.AddDate(0, gate.KeptMonths, 0).After(now) {
		return nil, time.Time{}
	}
	name := m.From.Format(calendar.MonthLayout)
	sum := &api.MonthTally{Copies: int(copies[name]), Outages: []api.MonthOutage{}, Costs: []api.MonthCost{}}
	for _, o := range t.Outages {
		from, until := latest(o.Since.AsTime(), m.From), now
		if o.Until != nil {
			until = o.Until.AsTime()
		}
		if lasted := min(until.Sub(from), m.To().Sub(from)); lasted > 0 {
			sum.Outages = append(sum.Outages, api.MonthOutage{
				Destination: o.Destination, Name: m.Config.DestinationTitle(m.Shop.Slug, o.Destination), Since: from,
				Seconds: lasted.Round(time.Second).Seconds(), Ongoing: o.Until == nil && now.Before(m.To()),
			})
		}
	}
	for _, to := range slices.Sorted(maps.Keys(t.Costs)) {
		for _, spent := range t.Costs[to].Months {
			if spent.Day == name {
				sum.Costs = append(sum.Costs, api.MonthCost{
					Destination: to, Name: m.Config.DestinationTitle(m.Shop.Slug, to), Calls: int(spent.Calls), Money: spent.Money,
				})
			}
		}
	}
	if !since.After(m.From) {
		since = time.Time{}
	}
	return sum, since
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
