package check

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/store/index"
)

// minSample is how many runs a day needs before its error rate means anything.
const minSample = 20

func errorRate() Check {
	return Check{alert.Kind{Name: "error_rate", Audience: alert.Technical, LinksToInbox: true}, findErrorRates}
}

// errorRateRule takes the runs opened in the shop's present day, and how many of them have needed a person.
func errorRateRule(e *evaluation, shop *config.Shop, runs, manual int) {
	t, share := e.topic(shop, ""), float64(manual)/float64(max(runs, 1))
	e.fireIf(runs >= minSample && e.exceeds(t, share, float64(shop.Alerts.ErrorRate)),
		alert.Finding{Topic: t, Count: manual, Total: runs, Share: share})
}

func findErrorRates(ctx context.Context, p *Pass, e *evaluation) error {
	if err := p.catchUp(); err != nil {
		return err
	}
	for _, shop := range p.Config.Shops {
		today, err := openedSince(ctx, p.Index, shop.ID(), calendar.Midnight(shop, p.Now, 0))
		if err != nil {
			return err
		}
		errorRateRule(e, shop, today.Runs, today.Manual)
	}
	return nil
}

// openedSince adds up the index's hours. It counts run by run only before the first whole hour,
// as in a zone that is off by half an hour.
func openedSince(ctx context.Context, runs *index.Index, shop string, from time.Time) (sum index.Period, err error) {
	whole := from.Add(time.Hour - 1).Truncate(time.Hour)
	if whole.After(from) {
		if sum, err = runs.Period(ctx, shop, from, whole); err != nil {
			return sum, err
		}
	}
	hours, err := runs.Hours(ctx, []string{shop}, whole)
	for _, hour := range hours {
		sum.Runs, sum.Manual = sum.Runs+hour.Runs, sum.Manual+hour.Manual
	}
	return sum, err
}
