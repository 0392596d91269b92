package flow

import (
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
)

// Plan lists the steps in order. It remembers what it has decoded, so it is for one goroutine.
func (f Flow) Plan() run.Plan { return f.Evaluator().Plan() }

// Plan lists the flow's steps in order, with e to evaluate them.
func (e *Evaluator) Plan() run.Plan {
	plan := slices.Clone(e.outline())
	for i, step := range e.Steps {
		plan[i].Evaluator = stepEvaluator{e, step}
	}
	return plan
}

// newOutline is a Plan without its evaluators, which depends only on the config.
func (f Flow) newOutline() run.Plan {
	plan := make(run.Plan, len(f.Steps))
	for i, step := range f.Steps {
		p := run.PlannedStep{Step: step.ID(), Destination: step.To}
		switch {
		case step.Approve != nil:
			p.Wait = run.PlannedWait{For: run.ForPerson, Within: step.Approve.Within.Duration}
		case step.Wait != nil && step.Wait.Until == nil && step.Wait.Source == "":
			p.Wait.For = run.ForTime
		case step.Wait != nil:
			p.Wait = run.PlannedWait{For: run.ForEvent, Within: step.Wait.Within.Duration, Continues: step.Wait.Late == "continue"}
		case step.Once != nil:
			p.Policy, p.Split, p.Amend.Ignore, p.Undo.Ignore = f.Policy(step), run.SplitOnce, true, true
		default:
			p.Policy, p.Amend, p.Undo = f.Policy(step), f.correction(step.Amend), f.correction(step.Undo)
			if step.Each != nil && !p.Policy.Reads {
				p.Split = "each " + step.ItemKey.Canonical()
			}
		}
		p.Wait.Definition = f.WaitDefinition(step)
		plan[i] = p
	}
	return plan
}

func (f Flow) correction(c *config.Correction) run.Correction {
	switch {
	case c == nil:
		return run.Correction{}
	case c.Call == nil:
		return run.Correction{Ignore: true}
	}
	return run.Correction{
		Destination: c.Call.To, Policy: f.Policy(c.Call), ReadsSent: c.ReadsSent, ReadsItem: c.ReadsItem, ReadsResult: c.ReadsResult,
	}
}

// Policy gathers what decides a call's retries.
func (f Flow) Policy(step *config.Step) run.Policy { return PolicyOf(step, f.To(step)) }

// PolicyOf is Policy for a step that is not in a flow.
func PolicyOf(step *config.Step, to *config.Destination) run.Policy {
	p := run.Policy{
		Attempts: to.Retry.Attempts,
		Backoff:  run.Backoff{First: to.Retry.First.Duration, Factor: to.Retry.Factor, Max: to.Retry.Max.Duration},
		Timeout:  to.Timeout.Duration, Settle: to.Settle.Duration,
		Reads: step.Reads(to), Repeatable: step.Repeatable, Transactional: to.Driver.Spec().Transactional,
	}
	if step.Resend != nil { // its lookup only finds what the destination says exists
		p.Resends, p.KeyWindow = true, step.Resend.Within.Duration
		return p
	}
	if step.Lookup != nil {
		p.Lookup, p.LookupFirst, p.ResultNeeded = true, step.Lookup.First, step.ResultNeeded
	}
	if to.Idempotency != nil {
		p.KeyWindow = to.Idempotency.Window.Duration
	}
	return p
}

// HasGuardedWrite reports whether any flow of the shop writes to a destination in a way that settles a lost reply.
func (f Flow) HasGuardedWrite(to string) bool {
	return slices.ContainsFunc(f.Config.FlowsOf(f.Shop), func(other *config.Flow) bool {
		return slices.ContainsFunc(slices.Collect(other.Calls()), func(call *config.Step) bool {
			return call.To == to && !call.Reads(f.To(call)) && !f.Policy(call).Unguarded()
		})
	})
}
