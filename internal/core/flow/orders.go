package flow

import (
	"github.com/motlan/motlan/internal/config"
)

// Source is the shop's source whose events the flow takes.
func (f Flow) Source() *config.Source { return f.Shop.Sources[f.On.Source] }

// HasOrderList reports whether the flow's records can be read from a list: its own, or the platform's.
func (f Flow) HasOrderList() bool {
	if f.Reconcile != nil {
		return true
	}
	return f.Source().API != nil && f.Source().Descriptor.History.AboutOrders(f.On.Events)
}
