package platform

import (
	"strings"

	"github.com/motlan/motlan/internal/config"
)

// withoutWebhook lists the sources whose events Motlan makes itself. Package poll does that.
var withoutWebhook = []*Platform{&schedule, &poll, &notices}

// The types of their events. A notice's is its state.
const (
	TickEvent = "tick"
	ItemEvent = "item"
)

var schedule = noWebhook(config.Schedule, config.Platform{
	Keys: config.Keys{Optional: []string{"every", "at", "days"}}, Events: []string{TickEvent},
}, Starter{
	Event: TickEvent, Key: ".time", BodyLine: "date: .date", SourceLines: []string{`at: "21:00"          # or every: 15m`, "days: mon-sat"},
	Sample: `{"time": "2027-01-05T21:00:00+07:00", "date": "2027-01-05"}`,
})

var poll = noWebhook(config.Poll, config.Platform{
	Keys:  config.Keys{Optional: strings.Fields("every at days to path items next sql since overlap file format columns dates decimal")},
	Polls: true, Events: []string{ItemEvent},
}, Starter{
	Event: ItemEvent, Key: ".sku", BodyLine: "quantity: .quantity", Orders: true,
	Rules: []StarterRule{{".quantity", "gte=0", "A quantity cannot be less than 0"}},
	SourceLines: []string{
		"every: 1m", "file: stock.csv      # or .xlsx; or an API: to, path and items; or a database: to and sql",
		"columns: {sku: Mã hàng, quantity: {from: Tồn kho, type: number}}",
	},
	Sheet:  "Mã hàng,Tồn kho\nTRA-SEN-100,2\n",
	Sample: `{"sku": "TRA-SEN-100", "quantity": 2}`,
})

var notices = noWebhook(config.Notices, config.Platform{Events: []string{"firing", config.ResolvedEvent}}, Starter{
	Event: "firing", Updates: config.ResolvedEvent, Key: ".id", BodyLine: "state: .state", Orders: true,
	Sample: `{
  "id": "5f0c1b7e9a3d4c62-17", "kind": "dead_letter", "state": "firing", "shop": "my-shop", "key": "1001", "class": "business",
  "message": "Order 1001 needs a person: the data was refused", "link": "http://localhost:8081/inbox"
}`,
})

func noWebhook(name string, c config.Platform, starter Starter) Platform {
	c.NoWebhook, c.EventsOptional = true, true
	c.SetDefaults = func(s *config.Source) { s.Silence.Duration = 0 }
	return Platform{Name: name, config: c, Starter: starter, webhook: webhook{split: splitOwn}}
}

// splitOwn takes a list as a batch.
func splitOwn(_ *config.Source, eventType string, body any) ([]Record, error) {
	values, isList := body.([]any)
	if !isList {
		values = []any{body}
	}
	return recordsOf(eventType, values), nil
}

// OwnEvent is the event that a source without a webhook makes of a record, or of a list of them, in JSON.
func OwnEvent(s *config.Source, body []byte) Event {
	e := Event{Type: Of(s).config.Events[0], ContentType: "application/json", Body: body}
	if s.Platform == config.Notices {
		record, _ := Decode(e.ContentType, body) // one that is no JSON has no state
		e.Type = textAt(record, "state")
	}
	return e
}
