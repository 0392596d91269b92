package gate

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/calendar"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// minOutage leaves out the short waits that a busy destination asks for.
	minOutage   = time.Minute
	keptOutages = 200
	// KeptMonths is how long a shop's costs and copies are remembered.
	KeptMonths = 36
)

// Tally adds to a shop's tally what its gates will soon forget: the cost of each day before today, and outages.
// It reports whether t changed. gates are those of all that the shop calls, as the shop finds them.
func Tally(t *pb.Tally, gates []Gate, now time.Time) (changed bool) {
	before := proto.CloneOf(t)
	if t.Since == nil {
		t.Since = timestamppb.New(now)
	}
	down := map[string]time.Time{}
	for _, g := range gates {
		g.addCosts(t, g.day(now))
		if since, isDown := g.downSince(now); isDown {
			down[g.To.Name] = since
		}
	}
	tallyOutages(t, down, now)
	return !proto.Equal(before, t)
}

// WithToday returns a copy of t that also has today's costs, for reading.
func WithToday(t *pb.Tally, gates []Gate, now time.Time) *pb.Tally {
	all := &pb.Tally{}
	proto.Merge(all, t)
	for _, g := range gates {
		g.addCosts(all, g.day(g.midnight(now, 1)))
	}
	return all
}

// addCosts adds each day before a given one, once. What is spent at a channel is no one shop's.
func (g Gate) addCosts(t *pb.Tally, before string) {
	for _, day := range []*pb.Spending{g.EarlierSpending, g.Spending} {
		costs := t.Costs[g.To.Name]
		if g.IsChannel() || day.GetMoney() == 0 || day.Day >= before || day.Day <= costs.GetThrough() {
			continue
		}
		if t.Costs == nil {
			t.Costs = map[string]*pb.Costs{}
		}
		if costs == nil {
			costs = &pb.Costs{}
			t.Costs[g.To.Name] = costs
		}
		if month, n := day.Day[:len(calendar.MonthLayout)], len(costs.Months); n == 0 || costs.Months[n-1].Day != month {
			costs.Months = append(costs.Months[max(n+1-KeptMonths, 0):], &pb.Spending{Day: month})
		}
		sum := costs.Months[len(costs.Months)-1]
		costs.Through, sum.Calls, sum.Money = day.Day, sum.Calls+day.Calls, sum.Money+day.Money
	}
}

// downSince counts a hold until a call gets through, since calls go one at a time until then. One that no call has
// tested for a while is over.
func (g Gate) downSince(now time.Time) (since time.Time, isDown bool) {
	if g.BreakerIsOpen() {
		return g.breaker().Open.Since.AsTime(), true
	}
	since, until := g.Hold.GetSince().AsTime(), g.Hold.GetUntil().AsTime()
	return since, until.Sub(since) >= minOutage && now.Sub(until) < minOutage
}

func tallyOutages(t *pb.Tally, down map[string]time.Time, now time.Time) {
	for _, o := range t.Outages {
		since, isDown := down[o.Destination]
		switch {
		case o.Until == nil && isDown:
			delete(down, o.Destination)
		case o.Until == nil:
			o.Until = timestamppb.New(now)
		case isDown && since.Before(o.Until.AsTime()): // no time counts twice
			down[o.Destination] = o.Until.AsTime()
		}
	}
	for name, since := range down {
		t.Outages = append(t.Outages, &pb.Outage{Destination: name, Since: timestamppb.New(since)})
	}
	slices.SortStableFunc(t.Outages, func(a, b *pb.Outage) int { return a.Since.AsTime().Compare(b.Since.AsTime()) })
	for len(t.Outages) > keptOutages {
		oldest := slices.IndexFunc(t.Outages, func(o *pb.Outage) bool { return o.Until != nil })
		if oldest < 0 {
			return
		}
		if ended := t.Outages[oldest].Until; ended.AsTime().After(t.OutagesDropped.AsTime()) {
			t.OutagesDropped = ended
		}
		t.Outages = slices.Delete(t.Outages, oldest, oldest+1)
	}
}
