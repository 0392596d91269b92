package platform

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// ZoneMargin widens a period for a platform that may read its times in another zone than was meant.
const ZoneMargin = 7 * time.Hour

var errListEndedEarly = phrase.New("list.ended_early")

// An OrderList describes how a platform's API lists the orders of a period.
type OrderList struct {
	Headers map[string]config.Secret
	// OAuth2, if set, obtains a token. The token is sent as a bearer token, or by itself in TokenHeader.
	OAuth2      *config.OAuth2
	TokenHeader string
	// Interval is the time between calls. It leaves part of the shop's rate limit to its other apps.
	Interval time.Duration

	origin  string
	queries []query
	// field names the reply's field that holds the orders. With none, the reply is the list.
	field string
	// next gives the address of the page after this one, or nil.
	next func(listPage) (*url.URL, error)
	// placed names the fields that may say when an order was placed, the best first.
	placed []string
	// zone is that of a time which names none.
	zone *time.Location
	// asWebhook, if set, gives an order as its webhook has it, or nil if the platform sends no webhook for it.
	asWebhook func(map[string]any) map[string]any
}

// A query asks for the first page of one list.
type query struct {
	path   string
	values url.Values
}

type period struct{ from, to time.Time }

func (p period) widened(margin time.Duration) period {
	return period{p.from.Add(-margin), p.to.Add(margin)}
}

// Orders describes the list of a source that has `api`. The list may also hold orders from outside the period.
func Orders(s *config.Source, on config.On, from, to time.Time) OrderList {
	return Of(s).orderList(s.API, on, period{from, to})
}

// FirstPages returns the address of each list that must be read.
func (l OrderList) FirstPages() (addresses []string) {
	for _, q := range l.queries {
		addresses = append(addresses, strings.TrimRight(l.origin, "/")+q.path+"?"+q.values.Encode())
	}
	return addresses
}

// Page finds the items in the reply from an address, and the address of the next page, which is nil at the end.
func (l OrderList) Page(address *url.URL, header http.Header, body any) (items []any, next *url.URL, err error) {
	list := body
	if l.field != "" {
		list = expr.AtDotted(body, l.field)
	}
	items, isList := list.([]any)
	if !isList {
		return nil, nil, phrase.New("list.no_orders")
	}
	next, err = l.next(listPage{address, header, body, items})
	return items, next, err
}

// Order returns an item as its webhook has it, or nil if it has no webhook, and when the order was placed.
func (l OrderList) Order(item any) (record map[string]any, placed time.Time, err error) {
	if record, _ = item.(map[string]any); l.asWebhook != nil {
		record = l.asWebhook(record)
	}
	for _, name := range l.placed {
		if placed, ok := parseDate(textAt(item, name), l.zone, time.RFC3339, localTime); ok {
			return record, placed, nil
		}
	}
	return nil, time.Time{}, phrase.New("list.undated_order", "Field", l.placed[0])
}

// A listPage is one page as the platform sent it.
type listPage struct {
	url    *url.URL
	header http.Header
	body   any
	items  []any
}

// number reads a parameter of the request.
func (p listPage) number(name string) int {
	n, _ := strconv.Atoi(p.url.Query().Get(name)) // Motlan wrote it
	return n
}

// with is the request's address with one parameter changed.
func (p listPage) with(name string, n int) *url.URL {
	next, values := *p.url, p.url.Query()
	values.Set(name, strconv.Itoa(n))
	next.RawQuery = values.Encode()
	return &next
}

// nextByNumber pages until a page is empty: a short page may only mean that the platform's limit is lower.
func nextByNumber(p listPage) (*url.URL, error) {
	if len(p.items) == 0 {
		return nil, nil
	}
	return p.with("page", p.number("page")+1), nil
}

func basicAuth(api *config.SourceAPI) map[string]config.Secret {
	pair := base64Of([]byte(api.Key + ":" + api.Secret))
	return map[string]config.Secret{"Authorization": config.Secret("Basic " + pair)}
}
