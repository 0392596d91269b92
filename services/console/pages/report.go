package pages

import (
	"cmp"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/phrase"
)

type reportPage struct {
	api.MonthlyReport
	Chart chart
	// Previous and Next are months. Previous is empty before the shop's records begin, and Next if it has not begun.
	Previous, Next string
	// FirstDay and LastDay pick the month in a list of orders.
	FirstDay, LastDay string
	// Down is the sum of the outages, and Spent that of the costs.
	Down  time.Duration
	Spent float64
}

// report asks for a shop first, unless the visitor has only one.
func report(v *visit) error {
	if v.Shop == "" && len(v.Me.Shops) != 1 {
		return v.render("reports", nil)
	} else if v.Shop == "" {
		v.Shop = v.Me.Shops[0].Shop
	}
	r, err := v.client.MonthlyReport(v.ctx(), v.Shop, api.MonthQuery{Month: v.Param("month")})
	if err != nil {
		return err
	}
	r.From, r.To = r.From.In(v.zone(v.Shop)), r.To.In(v.zone(v.Shop))
	page := reportPage{
		MonthlyReport: r, FirstDay: r.From.Format(time.DateOnly), LastDay: r.To.AddDate(0, 0, -1).Format(time.DateOnly),
	}
	if r.Tally != nil || r.Orders != nil && r.Orders.Orders > 0 {
		page.Previous = r.From.AddDate(0, -1, 0).Format(calendar.MonthLayout)
	}
	if r.To.Before(r.At) {
		page.Next = r.To.Format(calendar.MonthLayout)
	}
	if r.Orders != nil {
		var days []api.Hour
		var starts []time.Time
		for _, day := range r.Orders.Days {
			days = append(days, api.Hour{Start: day.Start, Orders: day.Orders, ManualOrders: day.NeededPerson})
			starts = append(starts, day.Start.In(v.zone(v.Shop)))
		}
		page.Chart = v.plot(v.T("report.by_day"), days, starts, phrase.Day)
	}
	tally := cmp.Or(r.Tally, &api.MonthTally{})
	for _, outage := range tally.Outages {
		page.Down += time.Duration(outage.Seconds) * time.Second
	}
	for _, cost := range tally.Costs {
		page.Spent += cost.Money
	}
	return v.render("report", page)
}

// MonthName words the month that t is in.
func (v *visit) MonthName(t time.Time) string { return t.Format(v.T("report.month_layout")) }

// OnClock is a time on the clock of the page's shop, with its date, since a report may be read long after.
func (v *visit) OnClock(t time.Time) string { return v.Time(t.In(v.zone(v.Shop)), phrase.ToMinute) }
