package calendar_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/calendar"
)

func shopWith(t *testing.T, fields string) *config.Shop {
	t.Helper()
	return configtest.Load(t, "version: 1\nshops: {a: {"+fields+"}}").Shops["a"]
}

func TestBusinessTime(t *testing.T) {
	const (
		office = "hours: {mon-fri: '08:00-12:00,13:30-17:30'}"
		bar    = "hours: {fri-sat: 20:00-02:00}"
		berlin = "timezone: Europe/Berlin, hours: {sat: 22:00-06:00}"
	)
	// 2027-02-05 is a Friday.
	for _, c := range []struct{ name, shop, from, to, want string }{
		{"always open", "", "2027-02-05 10:00", "2027-02-07 11:00", "49h"},
		{"backwards", "", "2027-02-05 10:00", "2027-02-05 09:00", "0h"},
		{"lunch", office, "2027-02-05 11:00", "2027-02-05 14:00", "1h30m"},
		{"weekend", office, "2027-02-05 17:00", "2027-02-08 08:15", "45m"},
		{"holiday", office + ", holidays: [2027-02-08..2027-02-09]", "2027-02-05 17:00", "2027-02-10 09:00", "1h30m"},
		{"holiday with no hours", "holidays: [2027-02-06]", "2027-02-05 23:00", "2027-02-07 01:00", "2h"},
		{"after midnight", bar, "2027-02-07 01:00", "2027-02-08 00:00", "1h"},
		{"night into a holiday", bar + ", holidays: [2027-02-06]", "2027-02-05 00:00", "2027-02-08 00:00", "6h"},
		{"overlap", "hours: {fri: 20:00-09:00, sat: '10:00-12:00,08:00-11:00'}", "2027-02-06 00:00", "2027-02-07 00:00", "12h"},
		{"round the clock", "hours: {fri: 06:00-06:00}", "2027-02-01 00:00", "2027-02-08 00:00", "24h"},
		{"clocks go forward", berlin, "2027-03-27 00:00", "2027-03-29 00:00", "7h"},
		{"clocks go back", berlin, "2027-10-30 00:00", "2027-11-01 00:00", "9h"},
		{"a day with no midnight", "timezone: America/Santiago", "2027-09-04 12:00", "2027-09-05 12:00", "23h"},
		{"ten years", office, "2027-02-01 00:00", "2037-01-19 00:00", "20800h"},
	} {
		t.Run(c.name, func(t *testing.T) {
			shop := shopWith(t, c.shop)
			at := func(text string) time.Time {
				instant, err := time.ParseInLocation("2006-01-02 15:04", text, shop.Timezone.Location)
				require.NoError(t, err)
				return instant.UTC()
			}
			want, err := time.ParseDuration(c.want)
			require.NoError(t, err)
			require.Equal(t, want, calendar.BusinessTime(shop, at(c.from), at(c.to)))
		})
	}
	require.Positive(t, calendar.BusinessTime(shopWith(t, ""), time.Time{}, time.Now()))
}

func TestOpenAgreesWithTheWallClock(t *testing.T) {
	shop := shopWith(t, "timezone: Europe/Berlin, hours: {mon-sat: 08:00-21:00}")
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		at := time.Date(2027, 1, 1, random.IntN(365*24), 0, -random.IntN(2), 0, time.UTC)
		open := calendar.BusinessTime(shop, at, at.Add(time.Nanosecond)) > 0
		local := at.In(shop.Timezone.Location)
		require.Equal(t, local.Weekday() != time.Sunday && local.Hour() >= 8 && local.Hour() < 21, open, local)
	}
}
