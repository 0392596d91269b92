package reconcile

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/lifecycle"
)

const kiotvietOrigin = "https://public.kiotapi.com"

var vietnam = lifecycle.Vietnam

// kiotviet allows 5,000 calls an hour. Its times are Vietnam's, and name no zone.
func kiotviet(api *config.SourceAPI, on config.On, w window) preset {
	p := preset{
		origin:  strings.TrimRight(cmp.Or(api.URL, kiotvietOrigin), "/"),
		headers: map[string]config.Secret{"Retailer": config.Secret(api.Retailer)},
		grant: &config.OAuth2{
			TokenURL: config.Secret(cmp.Or(api.TokenURL, "https://id.kiotviet.vn/connect/token")),
			ClientID: api.ClientID, ClientSecret: api.ClientSecret, Params: map[string]string{"scopes": "PublicApi.Access"},
		},
		pace: time.Second, list: "data", next: nextOffset, zone: vietnam, asSent: pascalCase,
		placed: []string{"createdDate", "purchaseDate", "modifiedDate"},
	}
	if p.origin != kiotvietOrigin && api.TokenURL == "" { // another origin has tokens of its own
		p.grant.TokenURL = config.Secret(p.origin + "/connect/token")
	}
	// No upper bound: it would apply to the last change, and hide an order that was edited since.
	since := func(path, filter string) query {
		return query{path, url.Values{
			filter:    {w.widened(zoneDoubt).from.In(vietnam).Format(bareTime)},
			"orderBy": {"id"}, "orderDirection": {"Asc"}, "pageSize": {"100"}, "currentItem": {"0"},
		}}
	}
	startsOn := func(prefix string) bool {
		return slices.ContainsFunc(on.Events, func(e string) bool { return strings.HasPrefix(strings.ToLower(e), prefix) })
	}
	if startsOn("order.") || !startsOn("invoice.") {
		p.queries = append(p.queries, since("/orders", "lastModifiedFrom"))
	}
	if startsOn("invoice.") { // the first may leave out one that was never edited, the second one that is backdated
		for _, filter := range []string{"lastModifiedFrom", "fromPurchaseDate"} {
			q := since("/invoices", filter)
			q.values.Set("includePayment", "true") // a webhook has these, and a list only if it is asked
			q.values.Set("includeInvoiceDelivery", "true")
			p.queries = append(p.queries, q)
		}
	}
	return p
}

func nextOffset(r reply) (*url.URL, error) {
	read := r.number("currentItem") + len(r.items)
	switch total, err := strconv.Atoi(expr.Text(field(r.body, "total"))); {
	case len(r.items) > 0:
		return r.with("currentItem", read), nil
	case err == nil && read < total:
		return nil, errShort
	}
	return nil, nil
}

// pascalCase names the API's fields as the webhooks do, so that one flow reads both.
func pascalCase(record map[string]any) map[string]any {
	renamed := make(map[string]any, len(record))
	for name, value := range record {
		if first, size := utf8.DecodeRuneInString(name); size > 0 {
			name = string(unicode.ToUpper(first)) + name[size:]
		}
		renamed[name] = pascalCaseWithin(value)
	}
	return renamed
}

func pascalCaseWithin(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return pascalCase(value)
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = pascalCaseWithin(item)
		}
		return items
	}
	return value
}
