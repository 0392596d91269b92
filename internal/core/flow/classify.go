package flow

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const maxLabel = 120

// errCancelWhen marks a record that may be a cancellation, since the expression that would tell has failed.
var errCancelWhen = errors.New("cancel_when")

// Classify works out what a record means to the flow. input says where the record came from;
// the Arrival has a copy of it with the record filled in.
func (f Flow) Classify(input *pb.Input, record any) run.Arrival {
	return f.classify(input, record, f.startsOn(input.EventType))
}

// Reclassify is Classify for a record that may start a run whatever its event was:
// one that a person replays, or that reconciliation found.
func (f Flow) Reclassify(input *pb.Input, record any) run.Arrival {
	return f.classify(input, record, true)
}

// Unreadable is the Arrival of an event that gave no record: a dead letter under the event's id.
func (f Flow) Unreadable(input *pb.Input, refusal run.Refusal) run.Arrival {
	a := f.arrival(input)
	a.Key, a.Refusal = EventKey(input), &refusal
	return a
}

func (f Flow) arrival(input *pb.Input) run.Arrival {
	a := run.Arrival{Shop: f.Shop.ID(), Flow: f.ID(), Plan: f.Plan(), Input: proto.CloneOf(input)}
	a.Input.Record, a.Input.Watch = "", ""
	return a
}

// EventKey stands in for the key of a record that has none that can be used.
func EventKey(input *pb.Input) run.Key {
	if input.Position == 0 {
		return run.Key{Kind: run.EventKey, Text: input.EventId}
	}
	return run.Key{Kind: run.EventKey, Text: fmt.Sprintf("%s/%d", input.EventId, input.Position)}
}

func (f Flow) classify(input *pb.Input, record any, starts bool) run.Arrival {
	a := f.arrival(input)
	a.Input.Record = expr.Encode(record)
	if _, isObject := record.(map[string]any); !isObject {
		a.Key, a.Refusal = EventKey(input), &run.Refusal{Class: run.ClassBusiness, Reason: phrase.New("run.not_an_object")}
		return a
	}
	scope := f.Scope(input, record)
	keyless := f.key(&a, record, f.KeyScope(scope))
	if keyless == nil {
		scope.Key, a.CreatedAt = a.Key.Text, f.Source().Descriptor.History.KeyCreatedAt(record, a.Key.Text)
	}
	if !starts {
		a.Unwanted = phrase.New("ignored.update_without_run", "Event", input.EventType)
	}
	err := f.examine(&a, record, scope)
	if err != nil {
		a.Refusal = &run.Refusal{Class: run.ClassConfig, Reason: phrase.Of(err)}
	}
	switch {
	case !starts && errors.Is(err, errCancelWhen): // its run would take it for a copy, and go on to write
		a.Key, a.OldKeys, a.Unwanted = EventKey(input), nil, phrase.Phrase{}
	case keyless != nil && a.Opens(): // a cancellation that names no order needs a person too
		a.Key, a.Refusal, a.Cancels, a.Unwanted = EventKey(input), keyless, false, phrase.Phrase{}
	}
	if a.Refusal != nil {
		a.Refusal.Reason = f.Masker(record).Phrase(a.Refusal.Reason)
	}
	return a
}

// key fills in the record's key, or says why it has none.
func (f Flow) key(a *run.Arrival, record any, scope expr.Scope) *run.Refusal {
	value, old, err := f.keyValue(a.Input, record, scope)
	if expr.LacksKey(err) {
		return &run.Refusal{Class: run.ClassBusiness, Reason: InKey("key", err)}
	}
	if err != nil {
		return &run.Refusal{Class: run.ClassConfig, Reason: InKey("key", err)}
	}
	if a.Key, err = KeyOf(value); err != nil {
		return &run.Refusal{Class: run.ClassBusiness, Reason: phrase.New("run.bad_key", "Key", f.Key).Because(err)}
	}
	if strings.ContainsRune(a.Key.Text, unicode.ReplacementChar) { // every unreadable byte reads as that, so keys would merge
		return &run.Refusal{Class: run.ClassBusiness, Reason: phrase.New("run.key_unreadable", "Key", f.Key)}
	}
	a.OldKeys = old
	return nil
}

// examine fills in what the flow's other expressions say. One that fails does not silence the rest.
func (f Flow) examine(a *run.Arrival, record any, scope expr.Scope) (failure error) {
	note := func(field string, err error) bool {
		if err != nil && failure == nil {
			failure = InKey(field, err)
		}
		return err == nil
	}
	if f.CancelWhen != nil {
		cancels, err := f.CancelWhen.Holds(record, scope)
		if a.Cancels = err == nil && cancels; err != nil {
			failure = fmt.Errorf("%w: %w", errCancelWhen, err)
		}
	}
	if f.When != nil && a.Wanted() {
		if holds, err := f.When.Holds(record, scope); note("when", err) && !holds {
			a.Unwanted = phrase.New("ignored.when_false", "When", f.When)
		}
	}
	a.Label = mask.Clip(f.LabelOf(record, scope, a.Key), maxLabel)
	if a.Wanted() {
		if broken, err := Broken(f.Rules, record, scope); note("rules", err) && !broken.IsZero() {
			a.Refusal = &run.Refusal{Class: run.ClassBusiness, Reason: broken}
		}
	}
	if f.Watch != nil {
		// A broken rule explains a malformed record better than the watch that trips over it.
		if values, err := f.Watch.All(record, scope); (err == nil || a.Refusal == nil) && note("watch", err) {
			sum := sha256.Sum256([]byte(expr.Encode(values)))
			a.Input.Watch = hex.EncodeToString(sum[:8])
		}
	}
	return failure
}

// LabelOf returns what staff call a record. A `label` that fails is no reason to stop a run, so the key stands in.
func (f Flow) LabelOf(record any, scope expr.Scope, key run.Key) string {
	if f.Label == nil {
		return ""
	}
	label, err := f.Label.One(record, scope)
	if err != nil {
		return key.Text
	}
	return expr.Text(label)
}

// InKey says that the expression under one of a flow's or a step's keys has failed.
func InKey(key string, err error) phrase.Phrase {
	return phrase.New("run.in_key", "Key", key).Because(err)
}
