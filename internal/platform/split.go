package platform

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// MaxRecords is the most records that one event may hold.
const MaxRecords = 10_000

// A Record is one item of an event, such as an order.
type Record struct {
	// Type is the event's, unless the batch mixes several.
	Type string
	// Alias is another name under which a flow may list the record, if it has one.
	Alias string
	Value any
	// Garbled is set for a form that declares a charset. It is the record read as UTF-8, which gives the key that
	// earlier releases stored.
	Garbled any
}

// Split returns an event's records: at least one, or else an error that quotes nothing of the body.
func Split(s *config.Source, e Event) ([]Record, error) {
	body, err := Decode(e.ContentType, e.Body)
	if err != nil {
		return nil, phrase.New("body.unreadable").Because(err)
	}
	if failure := Of(s).webhook.failure; failure != nil {
		if err := failure(e.Body); err != nil {
			return nil, err
		}
	}
	records, err := recordsIn(s, e, body)
	if garbled := decodeGarbled(e.ContentType, e.Body); garbled != nil {
		if former, _ := recordsIn(s, e, garbled); len(former) == len(records) {
			for i := range records {
				records[i].Garbled = former[i].Value
			}
		}
	}
	return records, err
}

func recordsIn(s *config.Source, e Event, body any) ([]Record, error) {
	if list, isList := body.([]any); body == nil || isList && len(list) == 0 {
		return nil, errNoRecord
	}
	split := Of(s).webhook.split
	if split == nil {
		return []Record{{Type: e.Type, Value: body}}, nil
	}
	records, err := split(s, e.Type, body)
	switch {
	case err != nil:
		return nil, err
	case len(records) == 0:
		return nil, errNoRecord
	case len(records) > MaxRecords:
		return nil, phrase.New("split.too_many_records", "Count", len(records), "Limit", MaxRecords)
	}
	return records, nil
}

var errNoRecord = phrase.New("split.no_record")

func recordsOf(eventType string, values []any) []Record {
	records := make([]Record, len(values))
	for i, value := range values {
		records[i] = Record{Type: eventType, Value: value}
	}
	return records
}
