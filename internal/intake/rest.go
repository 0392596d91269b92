package intake

import (
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
)

// RestOf returns what stands in for a batch after some of its records were erased. Those have no Value, and keep their
// positions, since runs name them.
func RestOf(e bus.Event, records []platform.Record) bus.Event {
	values := make([]any, len(records))
	e.Rest = make([]bus.RecordType, len(records))
	for i, record := range records {
		values[i], e.Rest[i] = record.Value, bus.RecordType{Type: record.Type, Alias: record.Alias}
	}
	e.ContentType, e.Body = "application/json", []byte(expr.Encode(values))
	return e
}

func splitRest(e bus.Event) ([]platform.Record, error) {
	body, err := expr.Decode(e.Body)
	values, _ := body.([]any)
	records := make([]platform.Record, min(len(values), len(e.Rest)))
	for i := range records {
		records[i] = platform.Record{Type: e.Rest[i].Type, Alias: e.Rest[i].Alias, Value: values[i]}
	}
	return records, err
}
