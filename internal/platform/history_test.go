package platform

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
)

func decode(t *testing.T, text string) any {
	record, err := expr.Decode([]byte(text))
	require.NoError(t, err)
	return record
}

func TestCreationTimes(t *testing.T) {
	want := time.Date(2026, 3, 14, 2, 5, 12, 0, time.UTC)
	for platform, record := range map[string]string{
		"haravan":     `{"id":71,"created_at":"2026-03-14T02:05:12.000Z"}`,
		"shopify":     `{"name":"#71","created_at":"2026-03-14T09:05:12+07:00"}`,
		"sapo":        `{"id":71,"created_on":"2026-03-14T02:05:12Z"}`,
		"woocommerce": `{"id":71,"date_created":"2026-03-14T09:05:12","date_created_gmt":"2026-03-14T02:05:12"}`,
		"kiotviet":    `{"Id":71,"PurchaseDate":"2026-03-14T09:05:12.0000000","ModifiedDate":"2027-01-01T00:00:00"}`,
		"sepay":       `{"id":71,"transactionDate":"2026-03-14 09:05:12"}`,
		"stripe":      `{"created":1873453912,"data":{"object":{"id":"71","created":1773453912}}}`,
		"zalo":        `{"message":{"msg_id":"71"},"timestamp":"1773453912000"}`,
		"lark":        `{"header":{"event_id":"71","create_time":"1773453912000"}}`,
	} {
		require.Equal(t, want, Named(platform).History.KeyCreatedAt(decode(t, record), "HD-71").UTC(), platform)
		require.Zero(t, Named(platform).History.KeyCreatedAt(decode(t, record), "customer-5"), "%s: a key of something else", platform)
		require.Zero(t, Named(platform).History.CreatedAt(decode(t, `{"id":71,"created_at":"soon"}`)), platform)
	}
	require.Zero(t, Named("hmac").History.CreatedAt(decode(t, `{"created_at":"2026-03-14T02:05:12Z"}`)))
}

func TestWhatAListedOrderHasHad(t *testing.T) {
	for _, c := range []struct {
		platform, events, record string
		want                     Occurrence
	}{
		{"haravan", "orders/create", `{}`, Occurred},
		{"haravan", "Orders/Paid", `{"financial_status":"paid"}`, Occurred},
		{"haravan", "orders/paid", `{"financial_status":"partially_paid"}`, NotOccurred},
		{"haravan", "orders/paid", `{}`, MayHaveOccurred},
		{"shopify", "orders/fulfilled", `{"fulfillment_status":null}`, NotOccurred},
		{"shopify", "orders/paid orders/fulfilled", `{"financial_status":"pending","fulfillment_status":"fulfilled"}`, Occurred},
		{"sapo", "orders/cancelled", `{"cancelled_on":"2026-03-14T02:05:12Z"}`, Occurred},
		{"sapo", "orders/cancelled", `{"cancelled_on":null}`, NotOccurred},
		{"shopify", "orders/paid orders/edited", `{"financial_status":"pending"}`, MayHaveOccurred},
		{"sepay", "in", `{"transferType":"out"}`, NotOccurred},
		{"token", "*", `{}`, Occurred},
		{"token", "", `{}`, Occurred},
		{"token", "paid", `{}`, MayHaveOccurred},
	} {
		got, _ := Named(c.platform).History.Had(strings.Fields(c.events), decode(t, c.record))
		require.Equal(t, c.want, got, c)
	}
}

func TestEventsThatAListDoesNotShow(t *testing.T) {
	for events, want := range map[string]string{
		"orders/paid": "", "orders/edited": "orders/edited", "orders/paid refunds/create": "refunds/create",
		"orders/edited orders/create": "", "*": "",
	} {
		require.Equal(t, want, Named("shopify").History.UnlistedEvent(strings.Fields(events)), events)
	}
}
