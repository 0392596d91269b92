package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/dryrun"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A verdict is what a run counts as.
type verdict uint8

const (
	noRun verdict = iota // under either config
	same
	differ
	dead
	rekeyed
)

// An outcome is how one run would differ.
type outcome struct {
	verdict  verdict
	findings []finding
}

type finding struct {
	effect
	// example is nil if the effect had enough already.
	example *api.PlanExample
}

// An effect is what runs are grouped by.
type effect struct{ kind, flow, step, correction, field string }

func (e effect) phrase() phrase.Phrase {
	call := strings.TrimSuffix(e.step+"."+e.correction, ".")
	return phrase.New("plan.effect."+e.kind, "Flow", e.flow, "Step", call, "Field", e.field)
}

// A comparison is of one run under both configs. A flow that a config does not have has no Flow. It does no I/O.
type comparison struct {
	before, after flow.Flow
	changes       []decode.Change
	language      string
	// name is the flow's, and subject says which run it is.
	name    string
	subject api.PlanExample
	// records are the run's, as JSON.
	records  []string
	findings []finding
	// needsExample reports whether the tally would keep this run's example of an effect.
	needsExample func(effect) bool
}

func (p Planner) comparisonOf(id string, a *run.Arrival, t *tally) *comparison {
	c := &comparison{changes: p.Changes, language: p.Language, name: a.Flow, subject: api.PlanExample{Shop: a.Shop}}
	c.needsExample = func(e effect) bool { return t.needsExample(id, e) }
	c.before, _ = flow.Find(p.Before, a.Shop, a.Flow)
	c.after, _ = flow.Find(p.After, a.Shop, a.Flow)
	for _, f := range c.flows() {
		c.name, c.subject.Shop = f.Name, f.Shop.Slug
	}
	return c
}

func (c *comparison) flows() []flow.Flow {
	return slices.DeleteFunc([]flow.Flow{c.before, c.after}, func(f flow.Flow) bool { return f.Flow == nil })
}

// readsResults reports whether a request may depend on a reply.
func (c *comparison) readsResults() bool {
	return slices.ContainsFunc(c.flows(), func(f flow.Flow) bool {
		return len(f.Steps) > 1 || f.Steps[0].Once != nil || len(f.Steps[0].Corrections()) > 0 || len(f.Steps[0].Rules) > 0
	})
}

func (c *comparison) add(e effect, example api.PlanExample) {
	e.flow, example.Shop, example.Label = c.name, c.subject.Shop, c.subject.Label
	c.findings = append(c.findings, finding{e, &example})
}

// ofRecords compares the whole of a run's life. past is the stored run, or nil.
func (c *comparison) ofRecords(records []record, past *pb.Run) outcome {
	var before, after []run.Arrival
	for _, r := range records {
		c.records = append(c.records, r.either().Record())
		if r.isRekeyed() && r.before.Opens() {
			return c.ofKeys(*r.before, *r.after)
		}
		if r.before != nil {
			before = append(before, *r.before)
		}
		if r.after != nil {
			after = append(after, *r.after)
		}
	}
	return c.ofLives(dryrun.LifeOf(c.before, before, past), dryrun.LifeOf(c.after, after, past))
}

func (c *comparison) ofKeys(before, after run.Arrival) outcome {
	c.subject.Label = cmp.Or(before.Label, before.ShownKey())
	c.add(effect{kind: api.EffectKey}, api.PlanExample{Before: asJSON(before.ShownKey()), After: asJSON(after.ShownKey())})
	return outcome{rekeyed, c.findings}
}

// ofStored compares what a stored run has yet to do.
func (c *comparison) ofStored(r *pb.Run, now time.Time) outcome {
	c.subject.Label, c.records = labelOf(r), []string{run.Newest(r).Record}
	switch {
	case c.before.Flow == nil || r.Keyless || c.records[0] == "":
		return outcome{verdict: same}
	case c.after.Flow == nil:
		c.add(effect{kind: api.EffectFlowGone}, api.PlanExample{})
		return outcome{dead, c.findings}
	}
	return c.ofLives(dryrun.RestOf(c.before, r, now), dryrun.RestOf(c.after, r, now))
}

// changesUnplayed reports whether the configs differ in anything that the steps which a life did not get to may use.
func (c *comparison) changesUnplayed(life dryrun.Life) bool {
	return slices.ContainsFunc(c.changes, func(change decode.Change) bool {
		path := append(slices.Clip(change.Path), "", "", "", "")
		switch {
		case path[0] == "flows" && path[1] == c.after.Name && path[2] == "steps":
			i := slices.IndexFunc(c.after.Steps, func(s *config.Step) bool { return s.Name == path[3] })
			return i < 0 || !run.FindStep(life.Run, c.after.Steps[i].ID()).GetDone()
		case path[0] == "shops" && path[1] == c.after.Shop.Slug:
			return slices.Contains([]string{"vars", "timezone", "destinations"}, path[2])
		}
		return false
	})
}

func (c *comparison) ofLives(before, after dryrun.Life) outcome {
	either := cmp.Or(before.Run, after.Run)
	if either == nil {
		return outcome{}
	}
	c.subject.Label = cmp.Or(c.subject.Label, labelOf(either))
	switch {
	case before.Death.IsZero() && !after.Death.IsZero():
		c.add(c.deathOf(api.EffectDead, c.after, after))
		return outcome{dead, c.findings}
	case after.Unknown != "" && (before.Unknown == "" || c.changesUnplayed(after)):
		c.add(effect{kind: api.EffectUnknown, step: after.Unknown}, api.PlanExample{})
	case !before.Death.IsZero() && after.Death.IsZero() && after.Run != nil:
		c.add(c.deathOf(api.EffectAlive, c.before, before))
	case isChanged(before) != isChanged(after):
		c.add(effect{kind: api.EffectInbox}, api.PlanExample{Before: asJSON(isChanged(before)), After: asJSON(isChanged(after))})
	}
	if c.compareSteps(before.Steps, after.Steps, after.Unknown == ""); len(c.findings) > 0 {
		return outcome{differ, c.findings}
	}
	return outcome{verdict: same}
}

func (c *comparison) deathOf(kind string, f flow.Flow, life dryrun.Life) (effect, api.PlanExample) {
	e := effect{kind: kind}
	if step := f.StepByID(life.Run.Death.GetStep()); step != nil {
		e.step = step.Name
	}
	return e, api.PlanExample{Reason: life.Death.In(c.language)}
}

func labelOf(r *pb.Run) string { return cmp.Or(r.Label, run.ShownKey(r)) }

func isChanged(life dryrun.Life) bool {
	return life.Run != nil && run.Needs(life.Run) == run.NeedsChanged
}

func asJSON(value any) json.RawMessage { return json.RawMessage(expr.Encode(value)) }
