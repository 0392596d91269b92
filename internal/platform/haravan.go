package platform

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
)

var haravan = Platform{
	Name: "haravan",
	config: config.Platform{
		APIKeys: config.Keys{Optional: []string{"url"}, Required: []string{"token"}},
		Events: slices.Concat(storefrontEvents,
			events("orders/", "update"), events("products/", "deleted"), events("user/", "create update delete")),
		UniqueIDs: []string{".id"},
		Preset:    storefrontPreset("updated_at", "cancelled_at", "orders/updated", "orders/update"),
	},
	webhook: storefront{
		signature: "X-Haravan-Hmacsha256", topic: "X-Haravan-Topic", store: "X-Haravan-Org-Id", test: "X-Haravan-Test",
		handshake: haravanHandshake,
	}.webhook(),
	History:   storefrontHistory("created_at", "cancelled_at"),
	orderList: haravanOrders,
	Order:     storefrontOrder,
	Starter:   storefrontStarter("updated_at", "cancelled_at"),
}

func haravanHandshake(s *config.Source, r Request) (HandshakeReply, bool) {
	if r.Method != http.MethodGet || !r.parameters().Has("hub.challenge") {
		return HandshakeReply{}, false
	}
	if !isVerifyToken(s, r.parameters().Get("hub.verify_token")) {
		return textReply(http.StatusUnauthorized, "hub.verify_token is not the source's verify_token"), true
	}
	return textReply(http.StatusOK, r.parameters().Get("hub.challenge")), true
}

// haravanOrders describes an API that allows 4 calls a second, and 50 orders a page.
func haravanOrders(api *config.SourceAPI, _ config.On, p period) OrderList {
	const layout = "2006-01-02T15:04:05.000Z"
	return OrderList{
		origin:   cmp.Or(api.URL, "https://apis.haravan.com"),
		Headers:  map[string]config.Secret{"Authorization": "Bearer " + api.Token},
		Interval: time.Second / 2,
		queries: []query{{"/com/orders.json", url.Values{
			"created_at_min": {p.from.Format(layout)}, "created_at_max": {p.to.Format(layout)},
			"status": {"any"}, "order": {"created_at asc"}, "limit": {"50"}, "page": {"1"},
		}}},
		field: "orders", next: nextByNumber, placed: []string{"created_at"}, zone: time.UTC,
	}
}
