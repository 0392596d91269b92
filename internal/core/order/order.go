// Package order reads what people know an order by: its total, items and buyer in a record, and its slip's number in
// a reply. It is only for showing and finding, so a field that is missing or malformed is left out.
package order

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// usual is for what a platform does not declare.
var usual = config.OrderFields{
	Root:     []string{"data.order", "order", "data"},
	Total:    []string{"total_price", "total", "total_amount", "totalAmount", "grand_total", "amount", "Total", "tong_tien"},
	Currency: []string{"currency", "currency_code"},
	Items:    []string{"line_items", "items", "lines", "products"},
	SKU:      []string{"sku", "SKU", "product_code", "productCode"},
	Title:    []string{"title", "name", "product_name", "productName"},
	Quantity: []string{"quantity", "qty"},
	Price:    []string{"price", "unit_price"},
	Buyer:    []string{"customer.name", "customer.full_name", "customer_name", "buyer.name", "shipping_address.name"},
	Contacts: []string{
		"customer.phone", "phone", "customer_phone", "buyer.phone", "shipping_address.phone",
		"customer.email", "email", "customer_email", "buyer.email",
	},
}

// An Order is what a record says. Its numbers are decimal text.
type Order struct {
	Total, Currency string
	Lines           []Line
	Buyer           string
	// Contacts are as the record has them.
	Contacts []string
}

// A Line is one of an order's items.
type Line struct{ SKU, Title, Quantity, Price string }

// Read finds an order in a record, at the platform's paths.
func Read(f config.OrderFields, record any) (o Order) {
	root := rootOf(f, record)
	o.Total, o.Currency = number(root, or(f.Total, usual.Total)), strings.ToUpper(text(root, or(f.Currency, usual.Currency)))
	if len(o.Currency) != 3 || strings.ContainsFunc(o.Currency, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		o.Currency = ""
	}
	if f.Decimals != nil {
		o.Total = withPoint(o.Total, f.Decimals(o.Currency))
	}
	for _, item := range itemsOf(f, root) {
		line := Line{
			SKU: text(item, or(f.SKU, usual.SKU)), Title: text(item, or(f.Title, usual.Title)),
			Quantity: number(item, or(f.Quantity, usual.Quantity)), Price: number(item, or(f.Price, usual.Price)),
		}
		if line != (Line{}) {
			o.Lines = append(o.Lines, line)
		}
	}
	o.Buyer = text(root, or(f.Buyer, usual.Buyer))
	for _, path := range or(f.Contacts, usual.Contacts) {
		if found := textAt(root, path); found != "" && !slices.Contains(o.Contacts, found) {
			o.Contacts = append(o.Contacts, found)
		}
	}
	return o
}

func or(declared, usual []string) []string {
	if declared == nil {
		return usual
	}
	return declared
}

// rootOf is the record itself if that has a total or items.
func rootOf(f config.OrderFields, record any) any {
	if f.Root == nil && (text(record, or(f.Total, usual.Total)) != "" || itemsOf(f, record) != nil) {
		return record
	}
	for _, path := range or(f.Root, usual.Root) {
		if root, isObject := expr.AtDotted(record, path).(map[string]any); isObject {
			return root
		}
	}
	return record
}

func itemsOf(f config.OrderFields, root any) []any {
	for _, path := range or(f.Items, usual.Items) {
		if items, isList := expr.AtDotted(root, path).([]any); isList {
			return items
		}
	}
	return nil
}

func textAt(value any, path string) string {
	switch found := expr.AtDotted(value, path).(type) {
	case string:
		return strings.TrimSpace(found)
	case json.Number:
		return string(found)
	case int, float64: // from a source's `records`
		return expr.Text(found)
	}
	return ""
}

func text(value any, paths []string) string {
	for _, path := range paths {
		if found := textAt(value, path); found != "" {
			return found
		}
	}
	return ""
}

var (
	decimal = regexp.MustCompile(`^-?\d{1,15}(\.\d{1,20})?$`)
	// As text, 150.000 may be a hundred and fifty thousand.
	grouped = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
)

func number(value any, paths []string) string {
	for _, path := range paths {
		found := textAt(value, path)
		if _, isText := expr.AtDotted(value, path).(string); decimal.MatchString(found) && (!isText || !grouped.MatchString(found)) {
			return withoutTrailingZeros(found)
		}
	}
	return ""
}

func withoutTrailingZeros(number string) string {
	if !strings.Contains(number, ".") {
		return number
	}
	return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
}

// withPoint makes a fraction of a whole number's last digits.
func withPoint(number string, decimals int) string {
	if number == "" || decimals == 0 || strings.ContainsAny(number, "-.") {
		return number
	}
	number = strings.Repeat("0", max(decimals+1-len(number), 0)) + number
	return withoutTrailingZeros(number[:len(number)-decimals] + "." + number[len(number)-decimals:])
}
