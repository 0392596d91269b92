package sheet

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
)

var totalLabels = []string{
	"tổng", "tổng cộng", "tổng số", "tổng tiền", "cộng", "tong", "tong cong", "tong so", "tong tien",
	"total", "totals", "grand total", "subtotal", "sum",
}

// totalOpenings begin a label such as "Tổng cộng 25 mặt hàng". The other labels begin products' and firms' names too.
var totalOpenings = []string{"tổng cộng ", "tổng số ", "cộng nhóm ", "số lượng mặt hàng", "grand total ", "subtotal "}

// isTotalLabel leaves out what follows a colon or a bracket, as in "Total (25)".
func isTotalLabel(text string) bool {
	text = heading(text[:strings.IndexAny(text+":", ":(")])
	return slices.Contains(totalLabels, text) || slices.ContainsFunc(totalOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) })
}

// totalLabel returns the place of the word that begins a row of totals, or -1. Such a row has no other text.
func (t *table) totalLabel(cells []cell, record map[string]any) int {
	label := slices.IndexFunc(cells, cell.filled)
	if !isTotalLabel(cells[label].text) {
		return -1
	}
	for i, field := range t.fields {
		if _, isText := record[field].(string); isText && t.columns[i] != label {
			return -1
		}
	}
	return label
}

// sums has the total of each field that holds numbers.
type sums map[string]float64

func (s sums) add(record map[string]any) {
	for field, value := range record {
		if number, ok := floatOf(value); ok {
			s[field] += number
		}
	}
}

// match reports whether any of a record's numbers is its field's total. An item's 0 equals the total of a column of
// zeros too, so that counts only where no other number differs.
func (s sums) match(record map[string]any) bool {
	var zero, differs bool
	for field, sum := range s {
		switch number, ok := floatOf(record[field]); {
		case !ok:
		case math.Abs(number-sum) > 1e-9*math.Abs(sum):
			differs = true
		case number == 0:
			zero = true
		default:
			return true
		}
	}
	return zero && !differs
}

func floatOf(value any) (float64, bool) {
	number, _ := value.(json.Number)
	f, err := number.Float64()
	return f, err == nil
}
