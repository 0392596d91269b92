package platform

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

var shopify = Platform{
	Name: "shopify",
	config: config.Platform{
		APIKeys: config.Keys{Optional: []string{"token", "client_id", "client_secret"}, Required: []string{"url"}},
		TokenOr: [2]string{"client_id", "client_secret"},
		Events: slices.Concat(storefrontEvents,
			events("orders/", "edited"), events("draft_orders/", "create update delete"),
			events("inventory_levels/", "connect update disconnect"), events("inventory_items/", "create update delete")),
		UniqueIDs: []string{".id", ".admin_graphql_api_id"},
		Preset:    storefrontPreset("updated_at", "cancelled_at", "orders/updated"),
	},
	webhook: storefront{
		signature: "X-Shopify-Hmac-Sha256", topic: "X-Shopify-Topic", delivery: "X-Shopify-Webhook-Id",
		store: "X-Shopify-Shop-Domain", test: "X-Shopify-Test",
	}.webhook(),
	History:   storefrontHistory("created_at", "cancelled_at"),
	orderList: shopifyOrders,
	Order:     storefrontOrder,
	Starter: Starter{
		Event: "orders/create", Key: ".id", Label: ".name", Orders: true, EventNote: storefrontEventNote,
		Rules: []StarterRule{
			{".line_items[] | " + shopifyQuantity, "gte=0", "A quantity must not be less than 0"},
			{"[0, (.line_items[] | " + shopifyQuantity + ")] | add", "gt=0", "The order has no items"},
		},
		BodyLine: `items: "[.line_items[] | {sku, quantity: (` + shopifyQuantity + `)} | select(.quantity > 0)]"`,
		Sample: `{
  "id": 999000000000001,
  "name": "#TEST-1",
  "total_price": "380000.00",
  "updated_at": "2027-01-05T09:00:00+07:00",
  "cancelled_at": null,
  "line_items": [
    {"sku": "TRA-SEN-100", "title": "Trà sen 100 g", "quantity": 2, "current_quantity": 2, "price": "190000.00"}
  ]
}`,
	},
}

// shopifyQuantity is what is left of a line: an edit lowers current_quantity, and leaves quantity as it was ordered.
const shopifyQuantity = ".current_quantity // .quantity"

const shopifyToken = "X-Shopify-Access-Token"

// shopifyOrders describes an API that allows 2 calls a second.
func shopifyOrders(api *config.SourceAPI, _ config.On, p period) OrderList {
	const layout = "2006-01-02T15:04:05-07:00"
	l := OrderList{
		origin: api.URL, Interval: time.Second,
		queries: []query{{"/admin/api/2026-07/orders.json", url.Values{
			"created_at_min": {p.from.Format(layout)}, "created_at_max": {p.to.Format(layout)},
			"status": {"any"}, "limit": {"250"},
		}}},
		field: "orders", next: nextByLink, placed: []string{"created_at"}, zone: time.UTC,
	}
	if api.Token != "" {
		l.Headers = map[string]config.Secret{shopifyToken: api.Token}
	} else {
		l.TokenHeader, l.OAuth2 = shopifyToken, &config.OAuth2{
			TokenURL: config.Secret(strings.TrimRight(api.URL, "/") + "/admin/oauth/access_token"),
			ClientID: api.ClientID, ClientSecret: api.ClientSecret,
		}
	}
	return l
}

var linkToNext = regexp.MustCompile(`(?i)<([^>]*)>[^<]*;\s*rel="?next\b`)

func nextByLink(p listPage) (*url.URL, error) {
	match := linkToNext.FindStringSubmatch(strings.Join(p.header.Values("Link"), ","))
	if match == nil {
		return nil, nil
	}
	next, err := p.url.Parse(match[1])
	if err != nil {
		return nil, phrase.New("list.bad_link")
	}
	return next, nil
}
