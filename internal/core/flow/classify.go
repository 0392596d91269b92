package flow

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const maxLabel = 120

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
	a := run.Arrival{Shop: f.Shop.ID(), Flow: f.ID(), Plan: f.Plan(), Transient: f.PerDelivery, Input: &pb.Input{
		Source: input.Source, EventId: input.EventId, EventType: input.EventType, EventSequence: input.EventSequence,
		Position: input.Position, ReceivedAt: input.ReceivedAt, Delivery: input.Delivery, Moved: input.Moved,
	}}
	if f.Config != nil { // the stand-in for a missing shop's flow has none
		a.Config = f.Config.ID()
	}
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
	a.Input.Record, a.Input.Polled = expr.Encode(record), f.Source().Descriptor.Polls
	a.Input.Hash, a.Update = run.Fingerprint(a.Input.Record), !starts
	a.Input.Created = f.Source().Descriptor.IsCreateEvent(input.EventType)
	a.Input.ByPreset = config.HasEvent(f.On.PresetUpdates, input.EventType)
	if _, isObject := record.(map[string]any); !isObject {
		a.Key, a.Refusal = EventKey(input), &run.Refusal{Class: run.ClassBusiness, Reason: phrase.New("run.not_an_object")}
		return a
	}
	a.Summary = f.summary(record)
	scope := f.Scope(input, record)
	keyless := f.key(&a, record, f.KeyScope(scope))
	if keyless == nil {
		scope.Key, a.CreatedAt = a.Key.Text, f.Source().Descriptor.History.KeyCreatedAt(record, a.Key.Text)
	}
	if !starts {
		a = a.AsUpdate()
	}
	switch unsure := f.examine(&a, record, scope); {
	case !starts && unsure: // its run would take it for an edit, and go on to write
		a.Key, a.OldKeys, a.Unwanted = EventKey(input), nil, phrase.Phrase{}
	case keyless != nil && a.Opens(): // a cancellation that names no order needs a person too
		a.Key, a.Refusal, a.Cancels, a.Unwanted = EventKey(input), cmp.Or(f.unreadable(record), keyless), false, phrase.Phrase{}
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
	a.OldKeys, a.MaskedKey = old, differing(f.ShownKey(record, a.Key), a.Key)
	if f.takesScheduledKey(a, scope) { // the text stays, since steps may read $key as the day
		a.ScheduledKey, a.OldKeys = a.Key, nil
		a.Key.Kind = run.ExtraKey
	}
	return nil
}

// examine fills in what the flow's other expressions say. One that fails does not silence the rest.
// It reports whether the record may be a cancellation, since the expression that would tell has failed.
func (f Flow) examine(a *run.Arrival, record any, scope expr.Scope) (unsure bool) {
	if a.Refusal = f.unreadable(record); a.Refusal != nil {
		a.Label, a.Unjudged = f.ShownLabel(record, scope, a.Key), f.When != nil
		a.Input.Refusal, a.Input.Unreadable = a.Refusal.Stored(), true
		return false
	}
	failed := func(key string, err error) *run.Refusal {
		if err == nil {
			return nil
		}
		return &run.Refusal{Class: run.ClassConfig, Reason: InKey(key, err)}
	}
	cancelWhen := failed("cancel_when", f.cancellation(a, record, scope))
	var when *run.Refusal
	if f.When != nil && a.Wanted() {
		holds, err := f.When.Holds(record, scope)
		if when, a.Unjudged = failed("when", err), err != nil; err == nil && !holds {
			a.Unwanted = phrase.New("ignored.when_false", "When", f.When)
		}
	}
	a.Label = f.ShownLabel(record, scope, a.Key)
	broken, err := Broken(f.Rules, record, scope)
	rules := failed("rules", err)
	if !broken.IsZero() {
		rules = &run.Refusal{Class: run.ClassBusiness, Reason: broken}
	}
	unreadable := cmp.Or(cancelWhen, failed("version", f.version(a, record, scope)), failed("watch", f.watch(a, record, scope)))
	// A broken rule explains a malformed record better than the watch that trips over it.
	if own := cmp.Or(cancelWhen, rules, unreadable); own != nil {
		a.Input.Refusal = run.Refusal{Class: own.Class, Reason: f.Masker(record).Phrase(own.Reason)}.Stored()
		a.Input.Unreadable = unreadable != nil
	}
	a.Refusal = cmp.Or(cancelWhen, when, rules, unreadable)
	return cancelWhen != nil
}

// cancellation fills in whether the record cancels its order, or else shows that the order stands.
func (f Flow) cancellation(a *run.Arrival, record any, scope expr.Scope) error {
	if f.CancelWhen == nil {
		return nil
	}
	cancels, err := f.CancelWhen.Holds(record, scope)
	history := f.Source().Descriptor.History
	a.Cancels = err == nil && cancels
	a.Input.MayBeCancelled = a.Cancels || err != nil || f.CancelsByEvent && (!history.ShowsCancellation() || history.Cancelled(record))
	return err
}

// HasVersion reports whether a record says which version of its order it is.
func (f Flow) HasVersion(input *pb.Input, record any) bool {
	a := run.Arrival{Input: new(pb.Input)}
	return f.version(&a, record, f.Scope(input, record)) == nil && a.Input.Version != ""
}

func (f Flow) version(a *run.Arrival, record any, scope expr.Scope) error {
	if f.Version == nil {
		return nil
	}
	value, err := f.Version.One(record, scope)
	if err != nil || value == nil || value == "" {
		return err
	}
	if text := expr.Text(value); decimal.MatchString(text) {
		a.Input.Version = text
	} else if t, isTime := expr.Instant(value, scope.Zone); isTime {
		a.Input.Version = fmt.Sprintf("%d.%09d", max(t.Unix(), 0), t.Nanosecond())
	} else {
		return phrase.New("run.not_a_version", "Expression", f.Version)
	}
	return nil
}

var decimal = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?$`)

func (f Flow) watch(a *run.Arrival, record any, scope expr.Scope) error {
	if f.Watch == nil {
		return nil
	}
	values, err := f.Watch.All(record, scope)
	if err == nil {
		a.Input.Watch = run.Fingerprint(expr.Encode(values))
	}
	return err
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
