package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/calendar"
)

func TestDueTicks(t *testing.T) {
	const layout = "Mon 2006-01-02 15:04 -07"
	for _, c := range []struct {
		times, zone, done, up, now string
		want                       []string
	}{
		{`at: "21:00", days: mon-sat`, "Asia/Ho_Chi_Minh", "02-01 00:00", "02-08 09:00", "02-08 09:00", []string{"Sat 2027-02-06 21:00 +07"}},
		{`at: "21:00"`, "Asia/Ho_Chi_Minh", "02-07 21:00", "02-01 00:00", "02-08 20:59", nil},
		{`every: 6h`, "Asia/Ho_Chi_Minh", "02-01 00:00", "02-08 07:00", "02-08 07:00", []string{"Mon 2027-02-08 06:00 +07"}},
		{`every: 1m`, "UTC", "02-08 06:58", "02-01 00:00", "02-08 07:00", []string{"Mon 2027-02-08 06:59 +00", "Mon 2027-02-08 07:00 +00"}},
		{`every: 15m, days: sat`, "UTC", "02-01 00:00", "02-08 07:00", "02-08 07:00", []string{"Sat 2027-02-06 23:45 +00"}},
		{`every: 24h`, "Europe/Berlin", "10-31 00:00", "10-01 00:00", "10-31 23:00", nil},
		{`every: 24h`, "Europe/Berlin", "03-27 12:00", "03-28 12:00", "03-28 12:00", []string{"Sun 2027-03-28 00:00 +01"}},
		{`every: 24h`, "America/Havana", "03-13 12:00", "03-01 00:00", "03-14 12:00", []string{"Sun 2027-03-14 01:00 -04"}},
		{`every: 2h`, "Europe/Berlin", "10-31 01:00", "10-01 00:00", "10-31 04:00", []string{"Sun 2027-10-31 02:00 +02", "Sun 2027-10-31 04:00 +01"}},
		{`every: 1h`, "Europe/Berlin", "10-31 01:00", "10-01 00:00", "10-31 03:00", []string{
			"Sun 2027-10-31 02:00 +02", "Sun 2027-10-31 02:00 +01", "Sun 2027-10-31 03:00 +01",
		}},
		{`at: "02:30"`, "Europe/Berlin", "03-27 12:00", "03-01 00:00", "03-28 12:00", []string{"Sun 2027-03-28 03:30 +02"}},
	} {
		shop := configtest.Load(t, "version: 1\nshops: {s: {timezone: "+c.zone+", sources: {x: {platform: schedule, "+c.times+"}}}}").Shops["s"]
		at := func(text string) time.Time {
			parsed, err := time.ParseInLocation("2006-01-02 15:04", "2027-"+text, shop.Timezone.Location)
			require.NoError(t, err)
			return parsed
		}
		var got []string
		for _, tick := range calendar.DueTicks(shop.Sources["x"], at(c.done), at(c.up), at(c.now)) {
			got = append(got, tick.Format(layout))
		}
		require.Equal(t, c.want, got, c.times)
	}
}
