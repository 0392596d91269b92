package flow

import (
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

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
