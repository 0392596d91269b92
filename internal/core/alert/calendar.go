package alert

import (
	"time"

	"github.com/motlan/motlan/internal/config"
)

// Midnight is when the shop's day began, some days after that of at.
func Midnight(shop *config.Shop, at time.Time, days int) time.Time { return onDay(shop, at, days, 0) }

// onDay is a time of day, some days after at. One that daylight saving skips moves forward.
func onDay(shop *config.Shop, at time.Time, days int, clock config.TimeOfDay) time.Time {
	year, month, day := at.In(shop.Timezone.Location).Date()
	wanted := time.Date(year, month, day+days, 0, int(clock), 0, 0, time.UTC)
	instant := time.Date(year, month, day+days, 0, int(clock), 0, 0, shop.Timezone.Location)
	_, offset := instant.Zone()
	shown := instant.Add(time.Duration(offset) * time.Second)
	return instant.Add(max(wanted.Sub(shown), 0))
}

// DailyDue returns the newest time at which a shop's daily job fell due, and whether it is still to be done.
// started is the first start, and done is when the last one that was done had fallen due. After days
// without a watchdog it is done once, not once for each day.
func DailyDue(shop *config.Shop, clock config.TimeOfDay, started, done, now time.Time) (time.Time, bool) {
	due := onDay(shop, now, 0, clock)
	if due.After(now) {
		due = onDay(shop, now, -1, clock)
	}
	return due, due.After(started) && Midnight(shop, due, 0).After(done)
}
