package platform

import (
	"bytes"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

var woocommerce = Platform{
	Name: "woocommerce",
	// There are no UniqueIDs, since each site numbers its own orders.
	config: config.Platform{
		APIKeys: config.Keys{Required: []string{"url", "key", "secret"}},
		Events: slices.Concat(
			events("order.", "created updated deleted restored"), events("product.", "created updated deleted restored"),
			events("coupon.", "created updated deleted restored"), events("customer.", "created updated deleted")),
		Warn: wooWarn, Preset: &wooPreset,
	},
	// The delivery id is left out: it names a second, which several orders may share.
	webhook: storefront{
		signature: wooSignature, topic: "X-WC-Webhook-Topic", store: "X-WC-Webhook-Source",
		handshake: wooHandshake, failure: wooFailure,
	}.webhook(),
	History: History{
		created: []string{"date_created_gmt"}, parseTime: dateIn(time.UTC), ids: []string{"id", "number", "order_key"},
		events:    map[string]condition{"order.created": {}, "order.updated": {}},
		cancelled: func(record any) bool { return textAt(record, "status") == "cancelled" },
	},
	orderList: woocommerceOrders,
	Order: config.OrderFields{
		Total: []string{"total"}, Items: []string{"line_items"},
		Buyer: []string{"billing.first_name", "shipping.first_name"}, Contacts: []string{"billing.phone", "shipping.phone", "billing.email"},
	},
	Starter: Starter{
		Event: "order.created, order.updated", Key: ".id", Label: ".number",
		Rules: itemRules(".line_items", ".quantity"), Orders: true, BodyLine: storefrontItems,
		SourceLines: []string{`api: {url: "${WOO_URL}", key: "${WOO_KEY}", secret: "${WOO_SECRET}"}`},
		FlowLines: []string{
			"# An order may begin as a draft, or unpaid. It gets its slip with the first event that shows it placed.",
			`when: .status | IN("processing", "on-hold", "completed")`, `cancel_when: .status == "cancelled"`,
			"# WooCommerce never resends a webhook. Each morning this looks for orders that did not arrive.",
			`reconcile: {at: "06:00"}`,
		},
		EnvLines: []string{
			"# For `reconcile`: your site, and a key that may read, from WooCommerce > Settings > Advanced > REST API.",
			"WOO_URL='https://shop.example'", "WOO_KEY='ck_replace'", "WOO_SECRET='cs_replace'",
		},
		Sample: `{
  "id": 999000000000001,
  "number": "TEST-1",
  "status": "processing",
  "date_modified_gmt": "2027-01-05T02:00:00",
  "total": "380000",
  "line_items": [
    {"sku": "TRA-SEN-100", "name": "Trà sen 100 g", "quantity": 2, "price": 190000}
  ]
}`,
	},
}

// wooPreset leaves out order.deleted, whose record has only the id.
var wooPreset = config.Preset{
	Events: events("order.", "created updated restored"), Updates: []string{"order.updated"}, Edits: []string{"order.updated"},
	IDs:        []string{".id", ".number", ".order_key"},
	Version:    expr.MustCompile(`.date_modified_gmt | if type == "string" then rtrimstr("Z") + "Z" end`),
	CancelWhen: expr.MustCompile(`.status == "cancelled"`),
	Watch: expr.MustCompile(`{
		items: [.line_items[]? | {sku, product_id, variation_id, quantity, price}],
		total,
		address: (.shipping | objects // {} | {first_name, last_name, phone, address_1, address_2, city, state, country})
	}`),
}

// wooWarn names the two ways in which a shop's orders are lost without a trace at the platform.
func wooWarn(s *config.Source, flows []*config.Flow, warn config.WarnFunc) {
	for i, secret := range s.Secrets {
		if strings.ContainsAny(string(secret), `&<>'"`) {
			warn(&s.Secrets[i], phrase.New("source.woo_secret"), phrase.New("source.woo_secret_hint"))
		}
	}
	for _, f := range flows {
		if f.Reconcile == nil {
			warn(f, phrase.New("source.woo_resend", "Flow", "`"+f.Name+"`"), phrase.New("source.woo_resend_hint"))
		}
	}
}

const wooSignature = "X-WC-Webhook-Signature"

var wooPing = regexp.MustCompile(`^webhook_id=\d+$`)

// wooHandshake answers the unsigned ping that tests a new webhook.
func wooHandshake(_ *config.Source, r Request) (HandshakeReply, bool) {
	return textReply(http.StatusOK, "ok"), r.Header.Get(wooSignature) == "" && wooPing.Match(r.Body)
}

// wooFailure recognises the REST API's error object. WooCommerce builds a webhook's body by calling that API as the
// webhook's user, and sends whatever it gets.
func wooFailure(body []byte) error {
	if !bytes.Contains(body, []byte(`"message"`)) {
		return nil
	}
	value, _ := Decode("", body)
	if expr.At(value, "code") == nil || expr.At(value, "message") == nil || expr.At(value, "id") != nil {
		return nil
	}
	return phrase.New("body.woo_error", "Code", clip(textAt(value, "code")))
}

// woocommerceOrders describes an API that has no rate limit, but is often on a small server.
func woocommerceOrders(api *config.SourceAPI, _ config.On, p period) OrderList {
	p = p.widened(time.Second) // `after` and `before` leave out their own second
	return OrderList{
		origin: api.URL, Headers: basicAuth(api), Interval: time.Second / 2,
		queries: []query{{"/wp-json/wc/v3/orders", url.Values{
			"after": {p.from.Format(localTime)}, "before": {p.to.Format(localTime)}, "dates_are_gmt": {"true"},
			"orderby": {"id"}, "order": {"asc"}, "per_page": {"100"}, "page": {"1"},
		}}},
		next: nextByTotalPages, placed: []string{"date_created_gmt"}, zone: time.UTC, asWebhook: unlessDraft,
	}
}

func nextByTotalPages(p listPage) (*url.URL, error) {
	switch total, err := strconv.Atoi(p.header.Get("X-WP-TotalPages")); {
	case err == nil && p.number("page") >= total:
		return nil, nil
	case err == nil && len(p.items) == 0:
		return nil, errListEndedEarly
	}
	return nextByNumber(p)
}

// unlessDraft drops the drafts, for which WooCommerce sends no webhook.
func unlessDraft(record map[string]any) map[string]any {
	if strings.HasSuffix(textAt(record, "status"), "draft") {
		return nil
	}
	return record
}
