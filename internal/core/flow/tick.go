package flow

import (
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// TickRecord is the record of a schedule's tick. at is on the shop's clock.
func TickRecord(at time.Time) map[string]any {
	return map[string]any{"time": at.Format(time.RFC3339), "date": at.Format(time.DateOnly)}
}

// beforeTick separates the two times in a delivery id.
const beforeTick = " before "

// TickDelivery is the delivery id of a tick. For a tick on request, scheduled is one that is still to come, or else zero.
// The id carries it so that a replay gives the same run, even after the schedule was edited.
func TickDelivery(at, scheduled time.Time) string {
	if scheduled.IsZero() {
		return at.Format(time.RFC3339)
	}
	return at.Format(time.RFC3339) + beforeTick + scheduled.Format(time.RFC3339)
}

// takesScheduledKey reports whether a is a tick on request that would make a duplicate of a scheduled tick.
func (f Flow) takesScheduledKey(a *run.Arrival, scope expr.Scope) bool {
	if f.Source().Platform != config.Schedule || slices.ContainsFunc(f.Steps, f.needsOneRunForKey) {
		return false
	}
	_, text, _ := strings.Cut(a.Input.Delivery, beforeTick)
	scheduled, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return false
	}
	scope.Record = TickRecord(scheduled)
	value, _, err := f.keyValue(a.Input, scope.Record, scope)
	if err != nil {
		return false
	}
	key, err := KeyOf(value)
	return err == nil && key == a.Key
}

// barsExtraRun reports whether r is an extra run that may not make the step, which a reload has brought since r began.
func (f Flow) barsExtraRun(r *pb.Run, step *config.Step) bool {
	return f.Source().Platform == config.Schedule && f.needsOneRunForKey(step) &&
		r.Id == run.ID(r.Shop, r.Flow, run.Key{Kind: run.ExtraKey, Text: r.Key})
}

// needsOneRunForKey reports whether the step must not write twice, would take another run's write for its own, is
// meant to be amended by a later tick, or waits for a callback that must find its run by the key.
func (f Flow) needsOneRunForKey(step *config.Step) bool {
	to := f.To(step)
	if to == nil {
		return step.Wait != nil && step.Wait.Source != ""
	}
	writesAgain := step.Repeatable && step.Lookup == nil && step.Resend == nil
	return !step.Reads(to) && !writesAgain || step.Amend != nil && step.Amend.Call != nil
}
