package display

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/mask"
)

const notKnown = "not known"

// MonthlyReport prints a shop's month. Its times are on the shop's clock.
func MonthlyReport(out io.Writer, r api.MonthlyReport) {
	onClock := func(t time.Time) string { return t.In(r.From.Location()).Format(time.DateTime) }
	printf(out, "%s, %s, as of %s", r.Name, r.Month, r.At.Format(time.DateTime))
	if r.Orders == nil {
		heading(out, "Orders: "+notKnown+", since retention has removed some of this month's runs.")
	} else {
		monthsOrders(out, *r.Orders)
	}
	if r.Tally == nil {
		heading(out, "Copies stopped, outages and cost: "+notKnown+", since they were not being counted.")
		warnIfStale(out, r.Freshness)
		return
	}
	heading(out, fmt.Sprint("Copies stopped: ", r.Tally.Copies))
	var outages, costs table
	for _, o := range r.Tally.Outages {
		outages.add("  "+o.Name, onClock(o.Since), duration(o.Seconds), map[bool]string{true: "still going on"}[o.Ongoing])
	}
	for _, c := range r.Tally.Costs {
		costs.add("  "+c.Name, strconv.FormatFloat(c.Money, 'f', -1, 64), fmt.Sprint(c.Calls, " call(s)"))
	}
	section(out, "Outages", outages)
	section(out, "Cost, at the shop's own destinations", costs)
	if !r.CountedSince.IsZero() {
		heading(out, "Copies, outages and cost are counted from "+onClock(r.CountedSince)+" on.")
	}
	warnIfStale(out, r.Freshness)
}

func monthsOrders(out io.Writer, o api.MonthOrders) {
	t := table{{"", "ORDERS", "WRITTEN", "WAITING", "IN INBOX", "CLOSED", "NEEDED A PERSON"}}
	add := func(name string, n api.OrderCounts) {
		row := []string{name}
		for _, count := range []int{n.Orders, n.Written, n.Waiting, n.InInbox, n.Closed, n.NeededPerson} {
			row = append(row, strconv.Itoa(count))
		}
		t.add(row...)
	}
	add("All", o.OrderCounts)
	for _, f := range o.Flows {
		add("  "+f.Name, f.OrderCounts)
	}
	printf(out, "")
	t.print(out)
	if o.Resolved > 0 {
		heading(out, fmt.Sprintf("Time to resolve, of %d order(s): median %s, longest %s",
			o.Resolved, duration(o.MedianResolveSeconds), duration(o.LongestResolveSeconds)))
	}
	var causes table
	for _, c := range o.Causes {
		causes.add(fmt.Sprint("  ", c.Orders), c.Class, mask.Clip(c.Reason, maxCell))
	}
	if section(out, "Causes", causes); o.OtherCauses > 0 {
		printf(out, "  and %d rarer", o.OtherCauses)
	}
}

func section(out io.Writer, title string, t table) {
	if len(t) == 0 {
		title += ": none"
	}
	heading(out, title)
	t.print(out)
}
