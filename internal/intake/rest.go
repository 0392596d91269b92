package intake

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
)

// RestOf returns what stands in for a batch after some of its records were erased. Those have no Value, and keep their
// positions, since runs name them.
func RestOf(e bus.Event, records []platform.Record) bus.Event {
	entries := make([]any, len(records))
	for i, record := range records {
		if record.Value != nil {
			entries[i] = map[string]any{"type": record.Type, "alias_type": record.Alias, "record": record.Value}
		}
	}
	e.Rest, e.ContentType, e.Body = true, "application/json", []byte(expr.Encode(entries))
	return e
}

func splitRest(e bus.Event) ([]platform.Record, error) {
	body, err := expr.Decode(e.Body)
	entries, _ := body.([]any)
	records := make([]platform.Record, len(entries))
	for i, entry := range entries {
		fields, _ := entry.(map[string]any)
		records[i].Type, _ = fields["type"].(string)
		records[i].Alias, _ = fields["alias_type"].(string)
		records[i].Value = fields["record"]
	}
	return records, err
}

// ReadmitRests admits again, after damage to the ledger, the records that the classifier will not find in EVENTS.
func ReadmitRests(ctx context.Context, live *config.Live, b *bus.Bus, l *ledger.Ledger) error {
	l.Recall = (&Recaller{Config: live, Bus: b}).Recall
	return b.EachRest(ctx, func(event bus.Event) error {
		for _, a := range RouteOf(live.Get(), b, event).Plan().Entries {
			if _, err := Admit(ctx, l, a); err != nil {
				return err
			}
		}
		return nil
	})
}
