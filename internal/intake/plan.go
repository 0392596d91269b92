package intake

import (
	"context"
	"errors"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// NoFlow stands for the flow of a dead letter whose shop or source is gone.
	NoFlow = "-"
	// maxKeptBody is the largest body that a dead letter keeps when it has no record.
	maxKeptBody = 64 << 10
	// maxGrowth bounds a batch's records together, in multiples of the limit on one.
	maxGrowth = 8
)

// A Plan is what an event means under one version of the config. Making one does no I/O.
type Plan struct {
	// Entries has each record as each flow sees it.
	Entries []run.Arrival
	// Ignored has findings for what no flow takes: one for each record with a key, and at least one for each type.
	Ignored []*pb.Finding
}

// A Route is where an event goes.
type Route struct {
	Event bus.Event
	// Source is nil when the config has no such shop or source.
	Source *config.Source
	Flows  []flow.Flow
	// Limit bounds one record as JSON.
	Limit int
}

// RouteOf finds the source and the flows of a stored event.
func RouteOf(c *config.Config, b *bus.Bus, e bus.Event) Route {
	r := Route{Event: e, Limit: b.Limits(c.Server.MaxBody).Record}
	if shop := c.ShopByID(e.Shop); shop != nil {
		r.Source, r.Flows = shop.Sources[e.Source], flow.Listening(c, shop, e.Source)
	}
	return r
}

// Plan splits the event and classifies each record for each flow that takes it.
func (r Route) Plan() Plan { return r.plan(context.Background()) }

// PlanUntil is Plan, unless ctx ends first. Admitting an entry evaluates its steps, which ctx also stops, so the
// entries must be admitted under ctx too.
func (r Route) PlanUntil(ctx context.Context) (Plan, error) {
	r.Flows = slices.Clone(r.Flows)
	for i := range r.Flows {
		r.Flows[i].Context = ctx
	}
	if plan := r.plan(ctx); ctx.Err() == nil {
		return plan, nil
	}
	return Plan{}, ctx.Err()
}

func (r Route) plan(ctx context.Context) Plan {
	if r.Source == nil {
		return r.Refuse(run.ClassConfig,
			phrase.New("run.source_gone", "Source", r.Event.Source, "Shop", r.Event.Shop))
	}
	records, err := Split(r.Source, r.Event)
	if errors.Is(err, platform.ErrExpression) {
		return r.Refuse(run.ClassConfig, phrase.Of(err))
	} else if err != nil {
		return r.Refuse(run.ClassBusiness, phrase.Of(err))
	}
	var plan Plan
	ignored, room := map[string]bool{}, maxGrowth*r.Limit*len(r.Flows)
	for position, record := range records {
		if ctx.Err() != nil {
			break
		}
		if record.Value == nil && r.Event.Rest { // erased
			continue
		}
		input, earlier := r.Event.Input(position), len(plan.Entries)
		for _, f := range r.Flows {
			for _, a := range r.arrivals(f, input, record) {
				size := len(a.Record())
				if room -= size; room < 0 {
					return r.Refuse(run.ClassBusiness,
						phrase.New("run.records_too_large", "Limit", humanize.IBytes(uint64(maxGrowth*r.Limit))))
				}
				if size > r.Limit {
					a = f.Unreadable(a.Input, run.Refusal{
						Class: run.ClassBusiness, Reason: phrase.New("run.record_too_large", "Limit", humanize.IBytes(uint64(r.Limit))),
					})
				}
				if len(records) == 1 && size < bus.LargeRun { // more would take too much memory
					a.Decoded = record.Value
				}
				plan.Entries = append(plan.Entries, a)
			}
		}
		if input.EventType = record.Type; len(plan.Entries) == earlier && len(plan.Ignored) < maxIgnored {
			if finding := r.unwanted(input, record.Value); finding.Key != "" || !ignored[record.Type] {
				ignored[record.Type] = true
				plan.Ignored = append(plan.Ignored, finding)
			}
		}
	}
	if r.Event.Copy {
		return Plan{Entries: mayBeEdits(plan.Entries)}
	}
	return plan
}

// arrivals classifies a record as the flow's order, and for each of the flow's waits. Each takes it under its type,
// or else under its alias.
func (r Route) arrivals(f flow.Flow, input *pb.Input, record platform.Record) (arrivals []run.Arrival) {
	takenBy := func(takes func(eventType string) bool) bool {
		if input.EventType = record.Type; !takes(record.Type) && record.Alias != "" {
			input.EventType = record.Alias
		}
		return takes(input.EventType)
	}
	if f.On.Source == r.Event.Source && takenBy(f.Takes) {
		arrivals = append(arrivals, withGarbledKey(f, f.Classify(input, record.Value), record.Garbled))
	}
	if takenBy(func(eventType string) bool { return f.Awaits(r.Event.Source, eventType) }) {
		arrivals = append(arrivals, f.Callbacks(r.Event.Source, input, record.Value)...)
	}
	return withoutUnwanted(arrivals)
}

// withoutUnwanted keeps a record that one part of a flow takes from also counting as ignored by the others.
func withoutUnwanted(arrivals []run.Arrival) []run.Arrival {
	noKey := func(a run.Arrival) bool { return a.Key == run.Key{} }
	if len(arrivals) < 2 {
		return arrivals
	}
	if keyed := slices.DeleteFunc(slices.Clone(arrivals), noKey); len(keyed) > 0 {
		return keyed
	}
	return arrivals[:1]
}

// Refuse is the plan of an event that gives no record: a dead letter in each flow that might have wanted it.
func (r Route) Refuse(class pb.Class, reason phrase.Phrase) (plan Plan) {
	flows, input := r.Flows, r.Event.Input(0)
	if r.Source == nil {
		flows = []flow.Flow{{Flow: &config.Flow{Name: NoFlow}, Shop: &config.Shop{Slug: r.Event.Shop}}}
	} else if r.Event.Type != "" {
		flows = slices.DeleteFunc(slices.Clone(flows), func(f flow.Flow) bool {
			return !takesAsOrder(f, input) && !f.Awaits(input.Source, input.EventType)
		})
	}
	if len(flows) == 0 {
		plan.Ignored = append(plan.Ignored, r.unwanted(input, nil))
	}
	for _, f := range flows {
		a := f.Unreadable(input, run.Refusal{Class: class, Reason: reason})
		a.Input.Record = r.keptBody()
		plan.Entries = append(plan.Entries, a)
	}
	return plan
}

func takesAsOrder(f flow.Flow, input *pb.Input) bool {
	return f.On.Source == input.Source && f.Takes(input.EventType)
}

// keptBody returns the body for a dead letter to keep, if it is small. JSON stays JSON, so that its fields are
// masked. Any other body becomes a string.
func (r Route) keptBody() string {
	if len(r.Event.Body) > maxKeptBody {
		return ""
	}
	body, err := expr.Decode(r.Event.Body)
	if err != nil {
		body = string(r.Event.Body)
	}
	if text := expr.Encode(body); len(text) <= r.Limit {
		return text
	}
	return ""
}

// withGarbledKey adds the key that an earlier release, which ignored a form's charset, gave the record. Several
// records could share that key, so if a run has it, this record becomes a dead letter.
func withGarbledKey(f flow.Flow, a run.Arrival, garbled any) run.Arrival {
	if garbled == nil || a.Key.Kind == run.EventKey {
		return a
	}
	value, _ := f.Key.Key(garbled, f.KeyScope(f.Scope(a.Input, garbled))) // one that fails gives no key
	key, err := flow.KeyAsSent(value)
	if err != nil || key == a.Key {
		return a
	}
	reason := phrase.New("body.garbled_key", "Run", run.ID(a.Shop, a.Flow, key))
	a.OldKeys = append(a.OldKeys, run.OldKey{Key: key, Doubt: &run.Refusal{Class: run.ClassBusiness, Reason: reason}})
	return a
}
