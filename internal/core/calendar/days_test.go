package calendar_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/calendar"
)

const minute = "2006-01-02 15:04"

func local(shop *config.Shop, text string) time.Time {
	at, _ := time.ParseInLocation(minute, text, shop.Timezone.Location)
	return at
}

// digests lists the local times at which a watchdog sends the digest, if it looks whenever awake says.
func digests(shop *config.Shop, from, to string, awake func(string) bool) (times []string) {
	var sent time.Time
	for now := local(shop, from); now.Before(local(shop, to)); now = now.Add(5 * time.Minute) {
		if due, unsent := calendar.DailyDue(shop, shop.Alerts.Digest, local(shop, from), sent, now); unsent && awake(now.Format(minute)) {
			times, sent = append(times, now.Format("02 15:04")), due
		}
	}
	return times
}

func TestTheDigestComesOnceInEachLocalDay(t *testing.T) {
	always := func(string) bool { return true }
	shop := shopWith(t, "")
	require.Equal(t, []string{"13 08:00", "14 08:00"}, digests(shop, "2027-01-12 09:00", "2027-01-14 12:00", always),
		"none for the time before the first start")
	require.Equal(t, []string{"15 11:00", "16 08:00"},
		digests(shop, "2027-01-12 09:00", "2027-01-16 12:00", func(now string) bool { return now >= "2027-01-15 11:00" }),
		"a missed one catches up, once")

	shop = shopWith(t, "timezone: America/New_York, alerts: {digest: '02:30'}")
	require.Equal(t, []string{"13 02:30", "14 03:30", "15 02:30"}, digests(shop, "2027-03-13 00:00", "2027-03-15 12:00", always))
	shop = shopWith(t, "timezone: America/New_York, alerts: {digest: '01:30'}")
	require.Equal(t, []string{"06 01:30", "07 01:30", "08 01:30"}, digests(shop, "2027-11-06 00:00", "2027-11-08 12:00", always))
	shop = shopWith(t, "timezone: America/Havana, alerts: {digest: '00:00'}")
	require.Equal(t, []string{"14 01:00", "15 00:00"}, digests(shop, "2027-03-13 06:00", "2027-03-15 12:00", always))

	shop = shopWith(t, "alerts: {digest: '09:00'}")
	_, unsent := calendar.DailyDue(shop, shop.Alerts.Digest, time.Time{}, local(shop, "2027-01-12 08:00"), local(shop, "2027-01-12 09:30"))
	require.False(t, unsent, "moving the hour does not send today's again")
}
