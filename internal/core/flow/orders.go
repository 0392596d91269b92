package flow

import (
	"github.com/motlan/motlan/internal/lifecycle"
)

// Platform names the preset of the flow's source.
func (f Flow) Platform() string { return f.Shop.Sources[f.On.Source].Platform }

// HasOrderList reports whether the flow's records can be read from a list: its own, or the platform's.
func (f Flow) HasOrderList() bool {
	if f.Reconcile != nil {
		return true
	}
	return f.Shop.Sources[f.On.Source].API != nil && lifecycle.AboutOrders(f.Platform(), f.On.Events)
}
