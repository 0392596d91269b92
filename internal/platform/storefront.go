package platform

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// storefront describes the commonest kind of webhook: the body's HMAC-SHA256 in base64, the topic, the store and
// perhaps a delivery id, each in a header.
type storefront struct {
	signature, topic, delivery, store, test string

	failure   func(body []byte) error
	handshake func(*config.Source, Request) (HandshakeReply, bool)
}

func (f storefront) webhook() webhook {
	return webhook{
		headers: []string{f.topic, f.delivery}, testHeader: f.test, store: storeInHeader(f.store),
		failure: f.failure, handshake: f.handshake,
		presented: func(_ *config.Source, r Request) []string { return []string{r.Header.Get(f.signature)} },
		expected: func(_ *config.Source, secret string, r Request) []string {
			return []string{base64Of(mac(secret, r.Body))}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			return r.Header.Get(f.topic), r.Header.Get(f.delivery)
		},
		sign: func(_ *config.Source, secret string, e Event, _ time.Time, r *Request) {
			r.Header.Set(f.signature, base64Of(mac(secret, r.Body)))
			r.Header.Set(f.topic, e.Type)
			if f.delivery != "" && e.Delivery != "" {
				r.Header.Set(f.delivery, e.Delivery)
			}
		},
	}
}

// Haravan and Sapo copy Shopify's events and orders.

var storefrontEvents = slices.Concat(
	events("orders/", "create updated paid cancelled fulfilled partially_fulfilled delete"),
	events("refunds/", "create"), events("fulfillments/", "create update"),
	events("products/", "create update delete"), events("collections/", "create update delete"),
	events("customers/", "create update delete enable disable"),
	events("carts/", "create update"), events("checkouts/", "create update delete"), events("app/", "uninstalled"))

// storefrontPreset takes the fields with the times of an order's last change and of its cancellation, and the events of an edit.
func storefrontPreset(modifiedField, cancelledField string, edits ...string) *config.Preset {
	updates := slices.Concat(edits, events("orders/", "paid cancelled fulfilled partially_fulfilled"))
	return &config.Preset{
		Events: append(events("orders/", "create"), updates...), Updates: updates, Edits: edits, CancelEvent: CancelledEvent,
		IDs:        []string{".id", ".admin_graphql_api_id", ".name", ".number", ".order_number", ".token"},
		Version:    expr.MustCompile("." + modifiedField),
		CancelWhen: expr.MustCompile("." + cancelledField), // null and "" are false, and a plain path needs no jq
		Watch: expr.MustCompile(`{
			items: [.line_items[]? | {sku, variant_id, quantity: (` + shopifyQuantity + `), price}],
			total: (.current_total_price // .total_price),
			address: (.shipping_address | objects // {} | {name, phone, address1, address2, ward, district, city, province, country})
		}`),
	}
}

var storefrontOrder = config.OrderFields{
	Total: []string{"current_total_price", "total_price"}, Items: []string{"line_items"},
	Quantity: []string{"current_quantity", "quantity"},
	Buyer:    []string{"shipping_address.name", "billing_address.name", "customer.default_address.name", "customer.name"},
	Contacts: []string{
		"shipping_address.phone", "billing_address.phone", "customer.phone", "phone", "email", "contact_email", "customer.email",
	},
}

func storefrontHistory(createdField, cancelledField string) History {
	return History{
		created: []string{createdField}, parseTime: dateIn(time.UTC),
		ids: []string{"id", "name", "number", "order_number", "token"},
		events: map[string]condition{
			"orders/create": {}, "orders/updated": {}, "orders/update": {},
			"orders/paid":                {"financial_status", []string{"paid", "partially_refunded"}},
			"orders/fulfilled":           {"fulfillment_status", []string{"fulfilled"}},
			"orders/partially_fulfilled": {"fulfillment_status", []string{"partial"}},
			CancelledEvent:               {field: cancelledField},
		},
		cancelled: func(record any) bool { return textAt(record, cancelledField) != "" },
	}
}

// storefrontStarter takes the same fields as storefrontPreset. These platforms send no orders/create for a draft.
func storefrontStarter(modifiedField, cancelledField string) Starter {
	return Starter{
		Event: "orders/create", Key: ".id", Label: ".name", Rules: itemRules(".line_items", ".quantity"),
		Orders: true, BodyLine: storefrontItems, EventNote: storefrontEventNote,
		Sample: `{
  "id": 999000000000001,
  "name": "#TEST-1",
  "total_price": 380000,
  "` + modifiedField + `": "2027-01-05T02:00:00Z",
  "` + cancelledField + `": null,
  "line_items": [
    {"sku": "TRA-SEN-100", "title": "Trà sen 100 g", "quantity": 2, "price": 190000}
  ]
}`,
	}
}

const storefrontItems = `items: "[.line_items[] | {sku, quantity}]"`

const storefrontEventNote = "Have the platform send orders/updated and orders/cancelled too, and Motlan follows each order's newest version."
