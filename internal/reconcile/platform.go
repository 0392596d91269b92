package reconcile

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

// zoneDoubt widens the request to a platform that may read its times in another zone than was meant.
const zoneDoubt = 7 * time.Hour

var presets = map[string]func(*config.SourceAPI, config.On, window) preset{
	"haravan": haravan, "sapo": sapo, "kiotviet": kiotviet, "shopify": shopify, "woocommerce": woocommerce,
}

// A preset is how one platform lists the orders of a window.
type preset struct {
	origin  string
	headers map[string]config.Secret
	// grant, if set, obtains a token. It is sent as a bearer token, or by itself in tokenHeader.
	grant       *config.OAuth2
	tokenHeader string
	// pace is the time between calls. It leaves part of the shop's allowance to its other apps.
	pace    time.Duration
	queries []query
	// list names the reply's field that holds the orders; with none, the reply is the list.
	list string
	// next gives the address of the page after this one, or nil.
	next func(reply) (*url.URL, error)
	// placed names the fields that may say when an order was placed, the best first.
	placed []string
	// zone is that of a time which names none.
	zone *time.Location
	// asSent, if set, gives an order as its webhook has it, or nil if it would have had none.
	asSent func(map[string]any) map[string]any
}

// A query is the first page of one list.
type query struct {
	path   string
	values url.Values
}

// A reply is one page as the platform sent it.
type reply struct {
	url    *url.URL
	header http.Header
	body   any
	items  []any
}

// An order is one item of the source's list. Only a preset knows when it was placed.
type order struct {
	record any
	placed time.Time
}

// readPlatform passes the window's orders to take, a page at a time.
func readPlatform(ctx context.Context, caller *destination.Client, f flow.Flow, w window, take func([]order) error) error {
	source := f.Shop.Sources[f.On.Source]
	p := presets[source.Platform](source.API, f.On, w)
	client := newPlatformClient(caller, f, p)
	pages := pager{fetch: client.fetch, identify: func(item any) any { return field(item, "id") }}
	var undated error
	for _, q := range p.queries {
		first := strings.TrimRight(p.origin, "/") + q.path + "?" + q.values.Encode()
		err := pages.walk(ctx, first, func(items []any) error {
			orders, err := p.within(w, items)
			if err != nil {
				undated = err
			}
			return take(orders)
		})
		if err != nil {
			return err
		}
	}
	return undated
}

// within does not rely on the platform's filter. Its error is for the items that it could not place.
func (p preset) within(w window, items []any) (orders []order, err error) {
	for _, item := range items {
		record, _ := item.(map[string]any)
		placed, dated := p.placedAt(record)
		if p.asSent != nil {
			record = p.asSent(record)
		}
		if !dated {
			err = fmt.Errorf("an order has no readable %s", p.placed[0])
		} else if record != nil && w.holds(placed) {
			orders = append(orders, order{record, placed})
		}
	}
	return orders, err
}

func (p preset) placedAt(record map[string]any) (time.Time, bool) {
	for _, name := range p.placed {
		for _, layout := range []string{time.RFC3339, bareTime} {
			if t, err := time.ParseInLocation(layout, expr.Text(record[name]), p.zone); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

const bareTime = "2006-01-02T15:04:05"

// nextNumber pages until a page is empty: a short one may only mean that the platform's cap is lower.
func nextNumber(r reply) (*url.URL, error) {
	if len(r.items) == 0 {
		return nil, nil
	}
	return r.with("page", r.number("page")+1), nil
}

// number reads a parameter of the request.
func (r reply) number(name string) int {
	n, _ := strconv.Atoi(r.url.Query().Get(name)) // Motlan wrote it
	return n
}

// with is the request's address with one parameter changed.
func (r reply) with(name string, n int) *url.URL {
	next, values := *r.url, r.url.Query()
	values.Set(name, strconv.Itoa(n))
	next.RawQuery = values.Encode()
	return &next
}

var errShort = errors.New("the list ended before the total that the platform gave")

func field(value any, name string) any {
	fields, _ := value.(map[string]any)
	return fields[name]
}

func basic(api *config.SourceAPI) map[string]config.Secret {
	pair := base64.StdEncoding.EncodeToString([]byte(string(api.Key) + ":" + string(api.Secret)))
	return map[string]config.Secret{"Authorization": config.Secret("Basic " + pair)}
}
