// Package month works out a shop's monthly report from what the stores hold. It does no I/O.
package month

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/index"
)

const maxCauses = 10

// A Month is one of a shop's.
type Month struct {
	Config *config.Config
	Shop   *config.Shop
	// From is its first moment, in the shop's zone.
	From time.Time
}

// To is when the next month begins.
func (m Month) To() time.Time { return m.From.AddDate(0, 1, 0) }

// An order is its runs.
type order []index.OrderRun

func (o order) has(is func(index.OrderRun) bool) bool { return slices.ContainsFunc(o, is) }

func stopped(r index.OrderRun) bool { return r.StopClass != "" }

func (o order) addTo(n *api.OrderCounts) {
	switch n.Orders++; {
	case o.has(func(r index.OrderRun) bool { return r.State == run.Dead || r.Needs != "" }):
		n.InInbox++
	case o.has(func(r index.OrderRun) bool { return r.State != run.Done && r.State != run.Closed }):
		n.Waiting++
	case o.has(func(r index.OrderRun) bool { return r.State == run.Done }):
		n.Written++
	default:
		n.Closed++
	}
	if o.has(stopped) {
		n.NeededPerson++
	}
}

// resolvedIn is the longest time of the runs that stopped. It is zero until all of them are resolved.
func (o order) resolvedIn() (longest time.Duration) {
	for _, r := range o {
		if stopped(r) && r.ResolvedIn == 0 {
			return 0
		}
		longest = max(longest, r.ResolvedIn)
	}
	return longest
}

// Orders sums up the runs of the month's orders, with reasons in a language.
func (m Month) Orders(runs []index.OrderRun, language string) *api.MonthOrders {
	orders, flows := map[int64]order{}, map[string]*api.MonthFlow{}
	for _, r := range runs {
		if orders[r.OrderID] = append(orders[r.OrderID], r); flows[r.Flow] == nil {
			key := flow.Name(m.Config, m.Shop.ID(), r.Flow)
			flows[r.Flow] = &api.MonthFlow{Flow: key, Name: m.Config.FlowTitle(key)}
		}
		order{r}.addTo(&flows[r.Flow].OrderCounts)
	}
	sum := &api.MonthOrders{Flows: []api.MonthFlow{}, Causes: causes(runs, language)}
	for day := 0; m.From.AddDate(0, 0, day).Before(m.To()); day++ {
		sum.Days = append(sum.Days, api.MonthDay{Start: m.From.AddDate(0, 0, day)})
	}
	var times []time.Duration
	for _, o := range orders {
		o.addTo(&sum.OrderCounts)
		day := &sum.Days[o[0].FirstAt.In(m.From.Location()).Day()-1]
		if day.Orders++; o.has(stopped) {
			day.NeededPerson++
		}
		if took := o.resolvedIn(); took > 0 {
			times = append(times, took)
		}
	}
	if slices.Sort(times); len(times) > 0 {
		median := (times[(len(times)-1)/2] + times[len(times)/2]) / 2
		sum.Resolved, sum.MedianResolveSeconds, sum.LongestResolveSeconds = len(times), median.Seconds(), times[len(times)-1].Seconds()
	}
	for _, id := range slices.Sorted(maps.Keys(flows)) {
		sum.Flows = append(sum.Flows, *flows[id])
	}
	if len(sum.Causes) > maxCauses {
		sum.Causes, sum.OtherCauses = sum.Causes[:maxCauses], len(sum.Causes)-maxCauses
	}
	return sum
}

// causes counts the orders of each class and reason, commonest first.
func causes(runs []index.OrderRun, language string) []api.MonthCause {
	type key struct{ class, pattern string }
	all, places, counted := []api.MonthCause{}, map[key]int{}, map[[2]int64]bool{}
	for _, r := range runs {
		if !stopped(r) {
			continue
		}
		reason := r.StopReason.Phrase
		of := key{r.StopClass, alert.Pattern(reason)}
		i, known := places[of]
		if !known {
			i, places[of] = len(all), len(all)
			all = append(all, api.MonthCause{Class: r.StopClass, Reason: cmp.Or(reason.Value(run.Said), reason.In(language))})
		}
		if pair := [2]int64{int64(i), r.OrderID}; !counted[pair] {
			counted[pair] = true
			all[i].Orders++
		}
	}
	slices.SortStableFunc(all, func(a, b api.MonthCause) int { return b.Orders - a.Orders })
	return all
}
