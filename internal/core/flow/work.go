package flow

import (
	"cmp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// CallOf returns the step, or the correction of one, that makes a unit's call. It is nil if the flow has none.
func (f Flow) CallOf(r *pb.Run, u run.Unit) *config.Step {
	if u.Revision == 0 {
		return f.CallFor(u.Step, 0)
	}
	return f.CallFor(u.Step, cmp.Or(run.Find(r, u).GetDirection(), run.Amend))
}

// CallFor is CallOf for a step's own call or, with a direction, for that correction of it.
func (f Flow) CallFor(stepID string, direction pb.Direction) *config.Step {
	step := f.StepByID(stepID)
	if step == nil || step.To == "" {
		return nil
	}
	correction := step.Amend
	if direction == run.Undo {
		correction = step.Undo
	}
	switch {
	case direction == 0:
		return step
	case correction == nil:
		return nil
	}
	return correction.Call
}

// Work is the unit that a run's job is for, ready to be rendered.
type Work struct {
	Unit  run.Unit
	Call  *config.Step
	Scope expr.Scope

	step *evaluation
	// own is the scope of the step's own call, which differs from Scope for a correction.
	own     expr.Scope
	among   int
	missing bool
}

// Work returns the run's current unit, which CallOf must have a call for.
func (e *Evaluator) Work(r *pb.Run, now time.Time) Work {
	unit := run.UnitAt(r.Job)
	w := Work{Unit: unit, Call: e.CallOf(r, unit), step: stepEvaluator{e, e.StepByID(unit.Step)}.evaluation(r, now)}
	var present bool
	w.own, w.among, present = w.step.itemScope(unit.Item)
	w.Scope, w.missing = w.own, !present && !w.Call.Undoes
	if unit.Revision > 0 {
		write := run.Find(r, unit.Write())
		w.Scope.StepKey, w.Scope.Sent, w.Scope.Result = run.StepKey(r, unit), Stored(write.Sent.GetBody()), Stored(write.Result)
		if w.Call.Undoes {
			w.Scope.Item = Stored(write.Sent.GetItem())
		}
	}
	return w
}

// Request returns what a driver needs to render the unit.
func (w Work) Request() (*config.Destination, *config.Step, expr.Scope) {
	return w.step.To(w.Call), w.Call, w.Scope
}

// Condition evaluates whether the unit is to be made.
func (w Work) Condition() run.Condition {
	if w.missing { // only an edit of the flow can take an item away from a job
		return run.Condition{Failure: w.Failure(phrase.New("run.item_missing"))}
	}
	if w.Unit.Revision == 0 && w.step.barsExtraRun(w.step.run, w.Call) {
		return run.Condition{Failure: w.Failure(phrase.New("run.extra_barred"))}
	}
	// `when` is the step's, so once it has let an item through it holds back no other.
	if w.Call.Each != nil && slices.ContainsFunc(run.FindStep(w.step.run, w.Unit.Step).GetItems(), run.Written) {
		return w.step.needing(w.step.run, w.Call.Needs)
	}
	return w.step.condition(w.step.run, w.Call, w.Scope)
}

// Sent is what the destination will have been brought up to. It is nil for an undoing.
func (w Work) Sent() *pb.Sent {
	if w.Call.Undoes || w.missing {
		return nil
	}
	fingerprint, _ := w.step.compared(w.own)
	return w.step.sent(fingerprint, w.own, w.Unit.Item, w.among)
}

// Failure is the masked reason for an expression of the unit that has failed.
func (w Work) Failure(err error) phrase.Phrase { return w.step.StepFailure(w.Call, w.Scope, err) }
