package calendar

import (
	"time"

	"github.com/motlan/motlan/internal/config"
)

// MonthLayout writes a month, as 2027-03.
const MonthLayout = "2006-01"

// Midnight is the start of the shop's local day that lies `days` days after the day of at.
func Midnight(shop *config.Shop, at time.Time, days int) time.Time {
	return OnDay(shop.Timezone.Location, at, days, 0)
}

// OnDay is a local time of day, `days` days after at. A time that daylight saving skips moves forward.
func OnDay(zone *time.Location, at time.Time, days int, clock config.TimeOfDay) time.Time {
	year, month, day := at.In(zone).Date()
	wanted := time.Date(year, month, day+days, 0, int(clock), 0, 0, time.UTC)
	instant := time.Date(year, month, day+days, 0, int(clock), 0, 0, zone)
	_, offset := instant.Zone()
	shown := instant.Add(time.Duration(offset) * time.Second)
	return instant.Add(max(wanted.Sub(shown), 0))
}

// DailyDue returns the newest time at which a shop's daily job fell due, and whether it is still to be done.
// started is the installation's first start, and done is the due time of the last job that was done. After
// days without a watchdog the job is done once, not once for each day.
func DailyDue(shop *config.Shop, clock config.TimeOfDay, started, done, now time.Time) (time.Time, bool) {
	due := OnDay(shop.Timezone.Location, now, 0, clock)
	if due.After(now) {
		due = OnDay(shop.Timezone.Location, now, -1, clock)
	}
	return due, due.After(started) && Midnight(shop, due, 0).After(done)
}
