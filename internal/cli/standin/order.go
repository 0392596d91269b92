package standin

import (
	"encoding/json"
	"strconv"
)

// An Order has the fields of a Haravan order that the stand-ins' flows read.
type Order struct {
	ID          json.Number `json:"id"`
	Name        string      `json:"name"`
	Customer    Customer    `json:"customer"`
	Items       []Item      `json:"line_items"`
	Note        string      `json:"note,omitempty"`
	CancelledAt string      `json:"cancelled_at,omitempty"`
}

// A Customer is personal data, which must be masked wherever Motlan shows it.
type Customer struct {
	Name  string `json:"name"`
	Phone string `json:"phone"`
}

// An Item is one line of an order.
type Item struct {
	SKU      string `json:"sku"`
	Quantity int    `json:"quantity"`
}

// NewOrder returns a valid order.
func NewOrder(id int64) Order {
	digits := strconv.FormatInt(id, 10)
	return Order{
		ID: json.Number(digits), Name: "#" + digits,
		Customer: Customer{"Trần Thị Mai", "0901234567"}, Items: []Item{{"SON-01", 2}},
	}
}

// Key identifies the order in Motlan and at the warehouse.
func (o Order) Key() string { return o.ID.String() }

// Created is the webhook of a new order.
func (o Order) Created() Webhook { return o.Webhook("orders/create") }

// Webhook carries the order under any topic.
func (o Order) Webhook(topic string) Webhook {
	body, _ := json.Marshal(o) // text and numbers cannot fail
	return Webhook{topic, body}
}
