package flow

import (
	"github.com/motlan/motlan/internal/core/order"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Order reads a record's total, items and buyer, where the source's platform has them.
func (f Flow) Order(record any) order.Order { return order.Read(f.Source().Descriptor.Order, record) }

// summary leaves out what the flow's `mask` hides.
func (f Flow) summary(record any) *pb.Summary {
	var hidden []string
	for _, leaf := range expr.Leaves(f.picked(f.Mask, record)) {
		hidden = append(hidden, expr.Text(leaf))
	}
	return f.Order(record).Summary(hidden)
}
