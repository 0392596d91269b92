package console

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/services/console/month"
)

func (o *operations) monthlyReport(ctx context.Context, q *monthQuery) (report api.MonthlyReport, _ error) {
	c := o.Config.Get()
	shop, err := findShop(c, q.Shop)
	if err != nil {
		return report, err
	}
	now := o.Bus.Now().In(shop.Timezone.Location)
	name := cmp.Or(q.Month, now.Format(calendar.MonthLayout))
	from, err := time.ParseInLocation(calendar.MonthLayout, name, now.Location())
	if err != nil || from.Year() < 2000 || from.After(now) {
		return report, invalid(phrase.New("report.bad_month"))
	}
	m := month.Month{Config: c, Shop: shop, From: from}
	report = api.MonthlyReport{Shop: shop.Slug, Name: shop.Name, Month: name, From: from, To: m.To(), At: now, Freshness: o.catchUp(ctx)}
	if report.Orders, err = o.monthsOrders(ctx, m); err != nil {
		return report, err
	}
	report.Tally, report.CountedSince, err = o.monthsTally(ctx, m, now)
	return report, err
}

func (o *operations) monthsOrders(ctx context.Context, m month.Month) (*api.MonthOrders, error) {
	trimmed, err := o.Bus.Trimmed(ctx)
	if err != nil || trimmed.Reach != nil && !trimmed.Reach.AsTime().Before(m.From) {
		return nil, err
	}
	runs, err := o.Index.OrderRuns(ctx, m.Shop.ID(), m.From, m.To())
	return m.Orders(runs, languageOf(ctx)), err
}

func (o *operations) monthsTally(ctx context.Context, m month.Month, now time.Time) (_ *api.MonthTally, since time.Time, _ error) {
	// The gates are read first. A day that they drop meanwhile is then in the tally.
	all, gatesErr := o.ReadGates(ctx)
	gates, gateErr := all.OfShop(m.Config, m.Shop)
	stored, tallyErr := o.Alerts.Tally(ctx, m.Shop)
	copies, copiesErr := o.Bus.Copies(ctx, m.Shop.ID())
	tally, since := m.Tally(gate.WithToday(stored, gates, now), copies, now)
	return tally, since, errors.Join(gatesErr, gateErr, tallyErr, copiesErr)
}
