package platform

import (
	"net/url"
	"time"

	"github.com/motlan/motlan/internal/config"
)

var sapo = Platform{
	Name: "sapo",
	config: config.Platform{
		APIKeys:   config.Keys{Optional: []string{"token", "key", "secret"}, Required: []string{"url"}},
		TokenOr:   [2]string{"key", "secret"},
		Events:    storefrontEvents,
		UniqueIDs: []string{".id"},
		Preset:    storefrontPreset("modified_on", "cancelled_on", "orders/updated"),
	},
	webhook:   storefront{signature: "X-Sapo-Hmac-Sha256", topic: "X-Sapo-Topic", store: "X-Sapo-Shop-Domain"}.webhook(),
	History:   storefrontHistory("created_on", "cancelled_on"),
	orderList: sapoOrders,
	Order:     storefrontOrder,
	Starter:   storefrontStarter("modified_on", "cancelled_on"),
}

// sapoOrders describes an API that is said to allow as few as 40 calls a minute.
func sapoOrders(api *config.SourceAPI, _ config.On, p period) OrderList {
	l := OrderList{
		origin: api.URL, Headers: basicAuth(api), Interval: 2 * time.Second,
		field: "orders", next: nextByNumber, placed: []string{"created_on"}, zone: time.UTC,
	}
	if api.Token != "" {
		l.Headers = map[string]config.Secret{"X-Sapo-Access-Token": api.Token}
	}
	p = p.widened(ZoneMargin)
	// status=any is reported to list nothing. In this order, an open order that ends meanwhile is still seen.
	for _, status := range []string{"open", "closed", "cancelled"} {
		l.queries = append(l.queries, query{"/admin/orders.json", url.Values{
			"created_on_min": {p.from.Format(time.RFC3339)}, "created_on_max": {p.to.Format(time.RFC3339)},
			"status": {status}, "limit": {"250"}, "page": {"1"},
		}})
	}
	return l
}
