package console

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// steps lists the flow's steps in order, and then those that the run made but the flow no longer has.
func (v *runView) steps() []api.Step {
	if v.Erased { // nothing says any more which were made
		return []api.Step{}
	}
	plan := flow.PlanOf(v.config, v.Run)
	for _, past := range v.Steps {
		if !slices.ContainsFunc(plan, func(p run.PlannedStep) bool { return p.Step == past.Name }) {
			plan = append(plan, run.PlannedStep{Step: past.Name})
		}
	}
	list := []api.Step{}
	for _, p := range plan {
		past := run.FindStep(v.Run, p.Step)
		step := api.Step{
			Name: v.stepName(p.Step), Destination: p.Destination, WaitsFor: p.Wait.For.Name(), State: v.stepState(p.Step, past),
			Attempts: v.attempts(past), Corrections: v.corrections(p, past),
		}
		if result := flow.Stored(run.Result(past)); result != nil && (past.Split == "" || past.Done) {
			step.Result = encoded(v.shownResult(p, result))
		}
		for _, item := range past.GetItems() {
			step.Items = append(step.Items, api.Item{
				Key: v.shownKey(item), State: v.unitState(run.UnitOf(item), item), Gone: item.Gone,
				Attempts: v.attempts(item), Corrections: v.corrections(p, item),
			})
		}
		list = append(list, step)
	}
	return list
}

func (v *runView) corrections(p run.PlannedStep, write *pb.Step) (list []api.Correction) {
	for _, c := range write.GetCorrections() {
		destination := p.Amend.Destination
		if c.Direction == run.Undo {
			destination = p.Undo.Destination
		}
		list = append(list, api.Correction{
			Kind: c.Direction.Name(), Number: int(c.Revision), Destination: destination,
			State: v.unitState(run.UnitOf(c), c), Attempts: v.attempts(c),
		})
	}
	return list
}

func (v *runView) attempts(s *pb.Step) []api.Attempt {
	list := []api.Attempt{}
	for _, a := range s.GetAttempts() {
		list = append(list, api.Attempt{
			Number: int(a.Number), At: a.At.AsTime(), Outcome: a.Outcome.Name(), Lookup: a.Lookup, Status: int(a.Status),
			Reason: phrase.From(a).In(v.language), DelaySeconds: (time.Duration(a.DelayMs) * time.Millisecond).Seconds(),
			Said: phrase.From(a).Value(run.Said), Exchange: v.exchange(s, a),
		})
	}
	return list
}

// stepState gives a step with items the state of the item that holds it up. s may be nil.
func (v *runView) stepState(name string, s *pb.Step) string {
	var done, undone bool
	for _, item := range s.GetItems() {
		switch state := v.unitState(run.UnitOf(item), item); state {
		case api.StepDone:
			done = true
		case api.StepUndone:
			undone = true
		case api.StepPending, api.StepSkipped:
		default:
			return state
		}
	}
	switch state := v.unitState(run.Unit{Step: name}, s); {
	case undone && !done:
		return api.StepUndone
	case done && state == api.StepPending && v.Job.GetStep() == name:
		return api.StepRunning
	default:
		return state
	}
}

func (v *runView) unitState(u run.Unit, s *pb.Step) string {
	switch {
	case s.GetSkipped(), s.GetPassed():
		return api.StepSkipped
	case s.GetUndone():
		return api.StepUndone
	case s.GetDone():
		return api.StepDone
	case s.GetIntent() != nil:
		return api.StepRunning
	case s.GetDoubt() != nil:
		return api.StepInDoubt
	case run.UnitAt(v.Death) == u && v.Death.GetClass() == run.ClassOverdue:
		return api.StepWaiting
	case run.UnitAt(v.Death) == u, run.Finished(v.Run) && len(s.GetAttempts()) > 0:
		return api.StepFailed
	case v.State == run.Waiting && (run.UnitAt(v.Job) == u || u == run.Unit{Step: v.Wait.GetStep()}):
		return api.StepWaiting
	}
	return api.StepPending
}
