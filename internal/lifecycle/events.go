package lifecycle

import (
	"slices"
	"strings"
)

// A sign is how an order in a platform's list shows that it has had an event. The zero sign is on every order.
type sign struct {
	field string
	// values are those that the field has after the event. With none, any but null will do.
	values []string
}

// CancelledEvent is what the storefronts send when an order is cancelled.
const CancelledEvent = "orders/cancelled"

func storefront(cancelledField string) map[string]sign {
	return map[string]sign{
		"orders/create": {}, "orders/updated": {}, "orders/update": {},
		"orders/paid":                {"financial_status", []string{"paid", "partially_refunded"}},
		"orders/fulfilled":           {"fulfillment_status", []string{"fulfilled"}},
		"orders/partially_fulfilled": {"fulfillment_status", []string{"partial"}},
		CancelledEvent:               {field: cancelledField},
	}
}

var signs = map[string]map[string]sign{
	"haravan": storefront("cancelled_at"), "shopify": storefront("cancelled_at"), "sapo": storefront("cancelled_on"),
	"woocommerce": {"order.created": {}, "order.updated": {}},
	"kiotviet":    {"order.update": {}, "invoice.update": {}},
	"sepay":       {"in": {"transferType", []string{"in"}}, "out": {"transferType", []string{"out"}}},
}

// An Answer says whether an order has had an event.
type Answer int

// The answers, from the weakest claim to the strongest.
const (
	No Answer = iota
	CannotTell
	Yes
)

func signOf(platform, event string) (_ sign, known bool) {
	s, known := signs[platform][strings.ToLower(event)]
	return s, known || event == "*"
}

func (s sign) on(record any) Answer {
	fields, _ := record.(map[string]any)
	_, present := fields[s.field]
	switch text := strings.ToLower(textAt(record, s.field)); {
	case s.field == "", s.values == nil && text != "", slices.Contains(s.values, text):
		return Yes
	case !present && s.values != nil:
		return CannotTell
	}
	return No
}

// Had says whether a listed order has had any of these events, and names the first that gives that answer.
// No events means every event.
func Had(platform string, events []string, record any) (answer Answer, event string) {
	if len(events) == 0 {
		return Yes, ""
	}
	event = events[0]
	for _, name := range events {
		had := CannotTell
		if s, known := signOf(platform, name); known {
			had = s.on(record)
		}
		if had > answer {
			answer, event = had, name
		}
	}
	return answer, event
}

// Unknown returns an event of which a list does not show which orders have had it, or "" if Had needs none such.
func Unknown(platform string, events []string) (event string) {
	for _, name := range slices.Backward(events) {
		if s, known := signOf(platform, name); !known {
			event = name
		} else if s.field == "" {
			return ""
		}
	}
	return event
}

// AboutOrders reports whether the records of any of these events are what the platform's order list holds.
func AboutOrders(platform string, events []string) bool {
	return len(events) == 0 || slices.ContainsFunc(events, func(event string) bool {
		_, known := signOf(platform, event)
		return known || strings.HasPrefix(strings.ToLower(event), "orders/")
	})
}

// Cancelled reports whether the platform's own fields show an order as cancelled.
func Cancelled(platform string, record any) bool {
	switch platform {
	case "woocommerce":
		return textAt(record, "status") == "cancelled"
	case "kiotviet":
		return textAt(record, "StatusValue") == "Đã hủy"
	}
	s, known := signOf(platform, CancelledEvent)
	return known && s.on(record) == Yes
}
