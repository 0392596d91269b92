package flow

import (
	"time"

	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Scope holds what every expression about a record can reach.
func (f Flow) Scope(input *pb.Input, record any) expr.Scope {
	return expr.Scope{
		Record: record, Shop: f.Shop.Slug, Vars: f.Shop.Vars.Value, Zone: f.Shop.Timezone.Location, Context: f.Context,
		Event: map[string]any{
			"type": input.GetEventType(), "id": input.GetEventId(),
			"received_at": input.GetReceivedAt().AsTime().Format(time.RFC3339Nano),
		},
	}
}

// Stored reads JSON that Motlan itself encoded: a record or a result. Nothing reads as null.
func Stored(text string) any {
	value, _ := expr.Decode([]byte(text))
	return value
}

// KeyScope is scope as a key sees it: $shop is the shop's first name, so that a rename changes no key.
func (f Flow) KeyScope(scope expr.Scope) expr.Scope {
	scope.Shop = f.Shop.ID()
	return scope
}
