package plan

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/dryrun"
	"github.com/motlan/motlan/services/console/diff"
)

// A turn names one of a life's steps in a way that holds under both configs.
type turn struct {
	write      run.Unit
	correction string
	// earlier is how often the life has had the same before.
	earlier int
}

func turnsOf(steps []dryrun.Step) (turns []turn, byTurn map[turn]dryrun.Step) {
	byTurn, counts := map[turn]dryrun.Step{}, map[turn]int{}
	for _, step := range steps {
		first := turn{write: step.Unit.Write(), correction: step.Correction}
		t := first
		t.earlier = counts[first]
		counts[first]++
		turns, byTurn[t] = append(turns, t), step
	}
	return turns, byTurn
}

// compareSteps finds what two lives send differently. complete says that after has all of its steps.
func (c *comparison) compareSteps(before, after []dryrun.Step, complete bool) {
	if reflect.DeepEqual(before, after) {
		return
	}
	oldTurns, old := turnsOf(before)
	turns, now := turnsOf(after)
	masker := sync.OnceValue(c.masker)
	oldTurns = slices.DeleteFunc(oldTurns, func(t turn) bool {
		_, stays := now[t]
		if !stays && complete {
			c.add(effectOn(old[t], api.EffectRemoved), api.PlanExample{})
		}
		return !stays
	})
	turns = slices.DeleteFunc(turns, func(t turn) bool {
		was, known := old[t]
		if !known {
			c.add(effectOn(now[t], api.EffectAdded), api.PlanExample{After: sideOf(masker(), now[t]).ShownJSON()})
		} else if !reflect.DeepEqual(was, now[t]) {
			c.compareFields(masker, was, now[t])
		}
		return !known
	})
	if !slices.Equal(oldTurns, turns) {
		c.add(effect{kind: api.EffectReordered}, api.PlanExample{})
	}
}

func effectOn(step dryrun.Step, kind string) effect {
	return effect{kind: kind, step: step.Name, correction: step.Correction}
}

func (c *comparison) effectOnField(step dryrun.Step, change diff.Change) effect {
	e := effectOn(step, api.EffectField)
	e.flow, e.field = c.name, strings.Join(change.Fields, ".")
	return e
}

// compareFields masks the steps only if an example is needed, since masking every run is a third of a plan's work.
// An effect that needs none was found in masked steps before, so its field's name may be shown.
func (c *comparison) compareFields(masker func() *mask.Masker, before, after dryrun.Step) {
	changes := diff.Fields(unmaskedSideOf(before), unmaskedSideOf(after))
	withExamples := slices.ContainsFunc(changes, func(change diff.Change) bool {
		return c.needsExample(c.effectOnField(after, change))
	})
	if withExamples {
		changes = diff.Fields(sideOf(masker(), before), sideOf(masker(), after))
	}
	if len(changes) == 0 && before.Digest != after.Digest {
		c.add(effectOn(after, api.EffectSecret), api.PlanExample{})
	}
	for _, change := range changes {
		if e := c.effectOnField(after, change); withExamples {
			c.add(e, api.PlanExample{Before: change.Before.ShownJSON(), After: change.After.ShownJSON()})
		} else {
			c.findings = append(c.findings, finding{effect: e})
		}
	}
}

// masker knows the run's records, and what the flow on disk hides or shows.
func (c *comparison) masker() *mask.Masker {
	records := make([]any, len(c.records))
	for i, text := range c.records {
		records[i] = flow.Stored(text)
	}
	return c.flows()[len(c.flows())-1].Masker(records...)
}

func sideOf(masker *mask.Masker, step dryrun.Step) *diff.Side {
	value := sentBy(step)
	return &diff.Side{Value: masker.Names(value), Shown: masker.Sent(value)}
}

// unmaskedSideOf must not be used for an example.
func unmaskedSideOf(step dryrun.Step) *diff.Side {
	value := sentBy(step)
	return &diff.Side{Value: value, Shown: value}
}

// sentBy gives all that a step sends, or waits for, as one value.
func sentBy(step dryrun.Step) map[string]any {
	value := map[string]any{}
	switch {
	case step.Wait != nil:
		value["wait"], value["question"] = step.Wait.For, step.Wait.Question
	case len(step.Requests) == 1:
		value = valueOf(step.Requests[0])
	default:
		var each []any
		for _, request := range step.Requests {
			each = append(each, valueOf(request))
		}
		value["each"] = each
	}
	if step.Lookup != nil {
		value["lookup"] = valueOf(*step.Lookup)
	}
	return value
}

func valueOf(r dryrun.Request) map[string]any {
	headers := map[string]any{}
	for name, value := range r.Headers {
		headers[name] = value
	}
	value := map[string]any{"method": r.Method, "url": r.URL, "headers": headers}
	if r.JSON != nil {
		value["body"] = flow.Stored(string(r.JSON))
	} else if r.Text != "" {
		value["body"] = r.Text
	}
	if r.Signs != "" {
		value["sign"] = r.Signs
	}
	if r.Before != nil {
		value["before"] = valueOf(*r.Before)
	}
	return value
}
