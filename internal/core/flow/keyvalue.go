package flow

import (
	"maps"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// keyValue evaluates the flow's key, and lists the keys that an earlier release may have made of the record.
func (f Flow) keyValue(input *pb.Input, record any, scope expr.Scope) (value any, old []run.OldKey, err error) {
	// The key's `now` is the same however often the event is classified, and differs between the records of a batch.
	if f.KeyProgram != f.Key {
		scope.From = float64(input.GetReceivedAt().AsTime().UnixMicro()+int64(input.GetPosition())) / 1e6
	}
	if f.computesOnAccents(record) {
		old = f.oldKeysOfAccents(record, scope)
		record = respelled(record, norm.NFC.String)
		scope.Record = record
	}
	value, rounded, err := f.KeyProgram.KeyAndRounded(record, scope)
	if err == nil && old == nil {
		old = f.OldKeys(f.KeyProgram, record, scope, value)
	}
	if rounded != nil && expr.Encode(rounded) != expr.Encode(value) {
		old = append(old, f.roundedKey(rounded)...)
	}
	return value, old, err
}

// roundedKey is an old key that several records could share, so a run under it leaves this one to a person.
func (f Flow) roundedKey(value any) []run.OldKey {
	key, err := KeyAsSent(value)
	if err != nil {
		return nil
	}
	reason := phrase.New("expr.rounded_key", "Run", run.ID(f.Shop.ID(), f.ID(), key))
	return []run.OldKey{{Key: key, Doubt: &run.Refusal{Class: run.ClassBusiness, Reason: reason}}}
}

// computesOnAccents reports whether the key is computed from accented text of this record. ascii_downcase, a slice
// or @uri gives another result for each spelling, so composing the key afterwards would be too late.
func (f Flow) computesOnAccents(record any) bool {
	return slices.ContainsFunc(f.KeyOperands, func(read expr.Read) bool {
		value, _ := read.In(record)
		return hasAccents(value)
	})
}

func hasAccents(value any) bool {
	switch value := value.(type) {
	case string:
		return !isASCII(value)
	case []any:
		return slices.ContainsFunc(value, hasAccents)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), hasAccents)
	}
	return false
}

// oldKeysOfAccents is OldKeys over each spelling of a record.
func (f Flow) oldKeysOfAccents(record any, scope expr.Scope) (keys []run.OldKey) {
	for _, spell := range spellings {
		scope.Record = respelled(record, spell)
		value, err := f.KeyProgram.Key(scope.Record, scope)
		if err != nil {
			continue
		}
		found := f.OldKeys(f.KeyProgram, scope.Record, scope, value)
		if key, err := KeyAsSent(value); err == nil {
			found = append(found, run.OldKey{Key: key})
		}
		for _, old := range found {
			if !slices.Contains(keys, old) {
				keys = append(keys, old)
			}
		}
	}
	return keys
}

// respelled returns a copy of a JSON value with spell applied to each text.
func respelled(value any, spell func(string) string) any {
	if text, isText := value.(string); isText {
		return spell(text)
	}
	return expr.MapParts(value, func(part any) any { return respelled(part, spell) })
}
