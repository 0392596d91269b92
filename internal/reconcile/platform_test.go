package reconcile

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const haravanAPI = "haravan, api: {token: api-token"

const bareTime = "2006-01-02T15:04:05"

var (
	vietnam = time.FixedZone("UTC+7", 7*60*60)
	// The window runs from 23:00 to 07:00 in Vietnam, which is within one day in UTC.
	night = window{time.Date(2027, 3, 1, 16, 0, 0, 0, time.UTC), time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)}
	// Orders at 22:59, 23:00, 23:59, 00:01, 06:59 and 07:01, with ids that a float would round.
	minutes       = []int{-1, 0, 59, 61, 479, 481}
	ordersOfNight = []string{"8202522731445525541", "8202522731445525542", "8202522731445525543", "8202522731445525544"}
)

// A shelf is what a stand-in platform holds: each order's JSON, and when it was placed.
type shelf map[time.Time]string

func shelfOf(timeField, layout string, zone *time.Location) shelf {
	s := shelf{}
	for i, minute := range minutes {
		at := night.from.Add(time.Duration(minute) * time.Minute)
		s[at] = fmt.Sprintf(`{"id":%d,%q:%q,"orderDetails":[{"productCode":"SP1"}]}`,
			8202522731445525540+i, timeField, at.In(zone).Format(layout))
	}
	return s
}

// between filters as the platform would. A bound that is empty or unreadable lets nothing through.
func (s shelf) between(layout string, zone *time.Location, from, to string) (orders []string) {
	first, err := time.ParseInLocation(layout, from, zone)
	last, _ := time.ParseInLocation(layout, to, zone)
	for at, order := range s {
		if err == nil && !at.Before(first) && !at.After(last) {
			orders = append(orders, order)
		}
	}
	slices.Sort(orders)
	return orders
}

// two is a page of the stand-ins, whose cap is lower than any that Motlan asks for.
func two(orders []string, offset int) string {
	return "[" + strings.Join(orders[min(offset, len(orders)):min(offset+2, len(orders))], ",") + "]"
}

func parameter(r *http.Request, name string) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return n
}

func list(t *testing.T, f flow.Flow) (keys []string, records []any, err error) {
	b := bustest.Open(t, f.Config)
	tokens, err := b.Store(t.Context(), bus.Tokens)
	require.NoError(t, err)
	caller := drivers.NewClient(tokens, b.Now)
	defer caller.Close()
	err = readPlatform(t.Context(), caller, f, night, func(orders []order) error {
		for _, o := range orders {
			keys, records = append(keys, f.Reclassify(&pb.Input{}, o.record).Key.Text), append(records, o.record)
		}
		return nil
	})
	slices.Sort(keys)
	return slices.Compact(keys), records, err
}

func requireNight(t *testing.T, f flow.Flow) (records []any) {
	keys, records, err := list(t, f)
	require.NoError(t, err)
	require.Equal(t, ordersOfNight, keys)
	return records
}

// guarded serves only one path, and only to a request with this header.
func guarded(path, header, value string, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != path || r.Header.Get(header) != value {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		serve(w, r)
	}
}

const basicKeySecret = "Basic a2V5LTE6c2VjcmV0LTE="

func TestHaravan(t *testing.T) {
	const layout = "2006-01-02T15:04:05.000Z"
	s := shelfOf("created_at", layout, time.UTC)
	requireNight(t, load(t, guarded("/com/orders.json", "Authorization", "Bearer api-token",
		func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("status") == "any" && parameter(r, "limit") <= 50 {
				orders := s.between(layout, time.UTC, r.FormValue("created_at_min"), r.FormValue("created_at_max"))
				fmt.Fprintf(w, `{"orders":%s}`, two(orders, 2*parameter(r, "page")-2))
			}
		})))
}

func TestSapoIsAskedForEachStatusInAZoneOfItsOwn(t *testing.T) {
	s := shelfOf("created_on", time.RFC3339, time.UTC)
	serve := func(w http.ResponseWriter, r *http.Request) {
		orders := s.between("2006-01-02T15:04:05Z", vietnam, r.FormValue("created_on_min"), r.FormValue("created_on_max"))
		digits := map[string]string{"open": "0123", "closed": "4", "cancelled": "5"}[r.FormValue("status")]
		orders = slices.DeleteFunc(orders, func(o string) bool { return !strings.Contains(digits, o[24:25]) })
		fmt.Fprintf(w, `{"orders":%s}`, two(orders, 2*parameter(r, "page")-2))
	}
	requireNight(t, load(t, guarded("/admin/orders.json", "X-Sapo-Access-Token", "api-token", serve), "haravan", "sapo"))
	requireNight(t, load(t, guarded("/admin/orders.json", "Authorization", basicKeySecret, serve),
		haravanAPI, "sapo, api: {key: key-1, secret: secret-1"))
}

func TestKiotVietListsWhatTheFlowStartsOnAsItsWebhooksSpellIt(t *testing.T) {
	s := shelfOf("createdDate", bareTime+".0000000", vietnam)
	for event, path := range map[string]string{"order.update": "/orders", "Invoice.Update": "/invoices"} {
		orders := guarded(path, "Authorization", "Bearer issued", func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Retailer") == "hoamy" {
				orders := s.between(bareTime, vietnam, r.FormValue("lastModifiedFrom"), "2100-01-01T00:00:00")
				fmt.Fprintf(w, `{"total":%d,"data":%s}`, len(orders), two(orders, parameter(r, "currentItem")))
			}
		})
		records := requireNight(t, load(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/connect/token" {
				orders(w, r)
			} else if r.PostFormValue("scopes") == "PublicApi.Access" && r.PostFormValue("client_secret") == "secret-1" {
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, `{"access_token":"issued","expires_in":86400,"token_type":"Bearer"}`)
			}
		}, haravanAPI, `kiotviet, api: {retailer: hoamy, client_id: c, client_secret: secret-1, token_url: "ORIGIN/connect/token"`,
			"orders/create", event, "key: .id", "key: .Id"))
		require.Contains(t, expr.Encode(records[0]), `"OrderDetails":[{"ProductCode":"SP1"}]`)
	}
}

func TestShopifyIsFollowedByItsLinks(t *testing.T) {
	const path = "/admin/api/2026-07/orders.json"
	s := shelfOf("created_at", time.RFC3339, vietnam)
	requireNight(t, load(t, guarded(path, "X-Shopify-Access-Token", "api-token", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("page_info") == "second" {
			w.Header().Set("Link", `<http://`+r.Host+path+`?page_info=first>; rel="previous"`)
			fmt.Fprintf(w, `{"orders":%s}`, two(s.between(time.DateOnly, time.UTC, "2027-01-01", "2028-01-01"), 3))
		} else if r.FormValue("status") == "any" {
			w.Header().Set("Link", `<?page_info=none>; rel="previous", <http://`+r.Host+path+`?page_info=second>; rel="next"`)
			orders := s.between(time.RFC3339, time.UTC, r.FormValue("created_at_min"), r.FormValue("created_at_max"))
			fmt.Fprintf(w, `{"orders":%s}`, two(orders, 0))
		}
	}), "haravan", "shopify"))
}

func TestWooCommerceIsNotAskedPastItsLastPage(t *testing.T) {
	s := shelfOf("date_created_gmt", bareTime, time.UTC)
	s[night.from.Add(time.Hour)] = `{"id":7,"status":"checkout-draft","date_created_gmt":"2027-03-01T17:00:00"}`
	requireNight(t, load(t, guarded("/wp-json/wc/v3/orders", "Authorization", basicKeySecret,
		func(w http.ResponseWriter, r *http.Request) {
			orders := s.between(bareTime, time.UTC, r.FormValue("after"), r.FormValue("before"))
			if pages := (len(orders) + 1) / 2; r.FormValue("dates_are_gmt") == "true" && parameter(r, "page") <= pages {
				w.Header().Set("X-WP-TotalPages", strconv.Itoa(pages))
				fmt.Fprint(w, two(orders, 2*parameter(r, "page")-2))
			}
		}), haravanAPI, "woocommerce, api: {key: key-1, secret: secret-1", "orders/create", "order.created"))
}

func TestAThrottledPageIsAskedForAgainAfterRetryAfter(t *testing.T) {
	var refusedAt atomic.Pointer[time.Time]
	_, _, err := list(t, load(t, func(w http.ResponseWriter, _ *http.Request) {
		if now := time.Now(); refusedAt.CompareAndSwap(nil, &now) {
			w.Header().Set("Retry-After", "0.3")
			w.WriteHeader(http.StatusTooManyRequests)
		} else if time.Since(*refusedAt.Load()) >= 300*time.Millisecond {
			fmt.Fprint(w, `{"orders":[]}`)
		}
	}))
	require.NoError(t, err)
}

func TestAListThatCannotBeReadToItsEndIsAnError(t *testing.T) {
	const one = `{"orders":[{"id":1,"created_at":"2027-03-01T17:00:00Z"}]}`
	with := func(status int, header, value string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(header, value)
			w.WriteHeader(status)
			fmt.Fprint(w, one)
		}
	}
	for want, c := range map[string]struct {
		platform string
		serve    http.HandlerFunc
	}{
		"page 2: paging stopped":                      {"haravan", answering(one)},
		"holds no list of orders":                     {"haravan", answering(`{"items":[]}`)},
		"`errors`":                                    {"haravan", answering(`{"errors":"busy","orders":[]}`)},
		"`Success`":                                   {"haravan", answering(`{"Success":false,"orders":[]}`)},
		"it is a web page":                            {"haravan", answering(`<html>`)},
		"has no readable created_at":                  {"haravan", haravanWith(nil, `{"id":1}`)},
		"answered 401 Unauthorized; check":            {"haravan", with(401, "Server", "x")},
		"503 Service Unavailable, at each of 5 tries": {"haravan", with(503, "Retry-After", "0.01")},
		"pause of more than 60 seconds":               {"haravan", with(429, "Retry-After", "99999999999")},
		"answered 302":                                {"haravan", with(302, "Location", elsewhere(t))},
		"next page is at another address":             {"shopify", with(200, "Link", "<"+elsewhere(t)+`/x>; rel="next"`)},
	} {
		_, _, err := list(t, load(t, c.serve, "haravan", c.platform))
		require.ErrorContains(t, err, want)
	}
}
