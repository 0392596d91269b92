package outside

import (
	"strings"
	"testing"
)

// HaravanLocation is the only place at which Haravan keeps stock.
const HaravanLocation = 963414

// Haravan stands in for Haravan's API. A change of stock adds, unless it says that it sets.
type Haravan struct {
	storefront
	stock       map[int]int // by the variant's id
	adjustments []HaravanAdjustment
}

// A HaravanAdjustment is one change of stock. It takes no reference.
type HaravanAdjustment struct {
	ID       int    `json:"id"`
	Location int    `json:"location_id"`
	Type     string `json:"type"`
	Note     string `json:"note"`
	Lines    []struct {
		Product  int `json:"product_id"`
		Variant  int `json:"product_variant_id"`
		Quantity int `json:"quantity"`
	} `json:"line_items"`
}

// NewHaravan starts a store with no orders and no stock.
func NewHaravan(tb testing.TB) *Haravan {
	h := &Haravan{storefront: newStorefront(NewServer(tb)), stock: map[int]int{}}
	h.Write("POST /com/orders/{id}/tags.json", h.guard(h.addTags))
	h.Write("POST /com/inventories/adjustorset.json", h.guard(h.adjust))
	return h
}

// Stock returns how many of a variant there are.
func (h *Haravan) Stock(variant int) (n int) {
	h.Do(func() { n = h.stock[variant] })
	return n
}

// SetStock changes a variant's stock, as a sale or a person would.
func (h *Haravan) SetStock(variant, n int) { h.Do(func() { h.stock[variant] = n }) }

// Adjustments returns every change of stock that came through the API.
func (h *Haravan) Adjustments() []HaravanAdjustment { return Copy(h.Server, &h.adjustments) }

func (h *Haravan) guard(next Handler) Handler {
	return func(c Call) Reply {
		if !h.AcceptsLasting(c.Bearer()) {
			return storefrontUnauthorized
		}
		return next(c)
	}
}

func (h *Haravan) addTags(c Call) Reply {
	var request struct{ Tags string }
	id := c.PathValue("id")
	if h.tags[id] == nil {
		return storefrontNotFound
	}
	if !c.Decode(&request) || request.Tags == "" {
		return unprocessable("Tags không hợp lệ")
	}
	h.tags[id] = withTags(h.tags[id], request.Tags)
	return OK(Object{"tags": strings.Join(h.tags[id], ",")})
}

func (h *Haravan) adjust(c Call) Reply {
	var request struct{ Inventory HaravanAdjustment }
	if !c.Decode(&request) || len(request.Inventory.Lines) == 0 {
		return unprocessable("Dữ liệu không hợp lệ")
	}
	made := request.Inventory
	if made.Location != HaravanLocation {
		return unprocessable("Kho không tồn tại")
	}
	for _, line := range made.Lines {
		if made.Type == "set" {
			h.stock[line.Variant] = 0
		}
		h.stock[line.Variant] += line.Quantity
	}
	made.ID = 3001 + len(h.adjustments)
	h.adjustments = append(h.adjustments, made)
	return OK(Object{"inventory": made})
}
