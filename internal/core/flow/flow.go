// Package flow applies a flow's config to users' records. It does no I/O.
package flow

import (
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Flow is a flow as one shop uses it, under one reading of the config.
type Flow struct {
	*config.Flow
	Shop   *config.Shop
	Config *config.Config
}

// Of finds the flow that a run belongs to. It may have been removed.
func Of(c *config.Config, r *pb.Run) (Flow, bool) { return Find(c, r.Shop, r.Flow) }

// Find finds a flow by its shop's stored name and its own.
func Find(c *config.Config, shopID, flowID string) (Flow, bool) {
	shop := c.ShopByID(shopID)
	if shop == nil {
		return Flow{}, false
	}
	f := Flow{c.FlowByID(shop, flowID), shop, c}
	return f, f.Flow != nil
}

// Listening lists the shop's flows that take their events from source.
func Listening(c *config.Config, shop *config.Shop, source string) []Flow {
	var flows []Flow
	for _, f := range c.FlowsOf(shop) {
		if f.On.Source == source {
			flows = append(flows, Flow{f, shop, c})
		}
	}
	return flows
}

// Takes reports whether events of this type start or inform the flow's runs.
func (f Flow) Takes(eventType string) bool {
	return f.startsOn(eventType) || names(f.On.Updates, eventType)
}

func (f Flow) startsOn(eventType string) bool {
	return names(f.On.Events, eventType) || len(f.On.Events) == 0 && !names(f.On.Updates, eventType) && !f.isTest(eventType)
}

// isTest reports whether an event is from the platform's test button. Its order is made up, so "every event" omits it.
func (f Flow) isTest(eventType string) bool {
	return strings.EqualFold(eventType, config.TestEvent) && f.Source().Descriptor.HasTestButton
}

func names(list []string, eventType string) bool {
	return slices.ContainsFunc(list, func(name string) bool { return strings.EqualFold(name, eventType) })
}

// Plan lists the steps in order.
func (f Flow) Plan() run.Plan {
	plan := make(run.Plan, len(f.Steps))
	for i, step := range f.Steps {
		plan[i] = run.PlannedStep{Step: step.ID(), Destination: step.To}
	}
	return plan
}

// To returns the destination that a step calls.
func (f Flow) To(step *config.Step) *config.Destination { return f.Config.Destination(f.Shop, step.To) }

// Policy gathers what decides a step's retries.
func (f Flow) Policy(step *config.Step) run.Policy {
	to := f.To(step)
	p := run.Policy{
		Attempts: to.Retry.Attempts,
		Backoff:  run.Backoff{First: to.Retry.First.Duration, Factor: to.Retry.Factor, Max: to.Retry.Max.Duration},
		Timeout:  to.Timeout.Duration, Settle: to.Settle.Duration,
		Reads: step.Reads(to), Repeatable: step.Repeatable,
	}
	if step.Lookup != nil {
		p.Lookup, p.LookupFirst = true, step.Lookup.First
	}
	if to.Idempotency != nil {
		p.KeyWindow = to.Idempotency.Window.Duration
	}
	return p
}

// Scope holds what every expression about a record can reach.
func (f Flow) Scope(input *pb.Input, record any) expr.Scope {
	return expr.Scope{
		Record: record, Shop: f.Shop.Slug, Vars: f.Shop.Vars.Value, Zone: f.Shop.Timezone.Location,
		Event: map[string]any{
			"type": input.GetEventType(), "id": input.GetEventId(),
			"received_at": input.GetReceivedAt().AsTime().Format(time.RFC3339Nano),
		},
	}
}

// StepScope adds the run's key, the step's key and the results of finished steps. Its Record is the run's.
// A skipped step's result is null. One that was not stored is absent, so that null is not sent in its place.
func (f Flow) StepScope(r *pb.Run, step *config.Step) expr.Scope {
	results := map[string]any{}
	for _, planned := range f.Steps {
		if past := run.FindStep(r, planned.ID()); past.GetDone() && (past.Skipped || past.Result != "") {
			results[planned.Name] = Stored(past.Result)
		}
	}
	scope := f.Scope(r.Input, Stored(r.Input.Record))
	scope.Key, scope.StepKey, scope.Steps = r.Key, run.StepKey(r, step.ID()), results
	return scope
}

// Stored reads JSON that Motlan itself encoded: a record or a result. Nothing reads as null.
func Stored(text string) any {
	value, _ := expr.Decode([]byte(text))
	return value
}

// Masker knows the personal data in record, with what the flow's `mask` adds.
func (f Flow) Masker(record any) *mask.Masker {
	return mask.New(f.Config.Secrets, record, f.Chosen(record))
}

// StepMasker also knows the personal data that earlier steps found, which a step may send and hear echoed.
func (f Flow) StepMasker(scope expr.Scope) *mask.Masker {
	return mask.New(f.Config.Secrets, []any{scope.Record, scope.Steps}, f.Chosen(scope.Record))
}

// Chosen returns the values that the flow's `mask` picks from record.
func (f Flow) Chosen(record any) (chosen []any) {
	for _, path := range f.Mask {
		values, _ := path.All(record, f.Scope(nil, record)) // a record of another shape has nothing there
		chosen = append(chosen, values...)
	}
	return chosen
}

// MaskerOf is Masker for a run whose flow may have been removed.
func MaskerOf(c *config.Config, r *pb.Run, record any) *mask.Masker {
	if f, ok := Of(c, r); ok {
		return f.Masker(record)
	}
	return mask.New(c.Secrets, record, nil)
}

// ResultMasker is for a run's results. It also knows the personal data in each, since a step may echo what
// another found, and it applies the flow's `mask` to them.
func ResultMasker(c *config.Config, r *pb.Run, record any) *mask.Masker {
	known := []any{record}
	for _, step := range r.Steps {
		known = append(known, Stored(step.Result))
	}
	var chosen []any
	if f, ok := Of(c, r); ok {
		for _, value := range known {
			chosen = append(chosen, f.Chosen(value)...)
		}
	}
	return mask.New(c.Secrets, known, chosen)
}

// Owner is who answers for a dead run: whoever took it, else the shop's owner.
func Owner(c *config.Config, shopID, assignee string) string {
	if shop := c.ShopByID(shopID); assignee == "" && shop != nil {
		return shop.Owner
	}
	return assignee
}
