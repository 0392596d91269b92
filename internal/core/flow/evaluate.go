package flow

import (
	"iter"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An Evaluator evaluates a flow's steps for one run. It decodes the record and each result once, and lists a step's
// items once, so that an item costs the same in an order of any size. It is for one goroutine.
type Evaluator struct {
	Flow
	record  decoded
	results map[*config.Step]decoded
	joined  map[*config.Step]joined
	listed  *listing
	watched watched
}

// joined is the result of a step with items, and their own results.
type joined struct {
	text  string
	items []string
}

// watched is the value of a `watch` for the record.
type watched struct {
	by                *expr.Expr
	text, fingerprint string
}

type decoded struct {
	text  string
	value any
}

// Evaluator returns an Evaluator that has decoded nothing yet.
func (f Flow) Evaluator() *Evaluator { return &Evaluator{Flow: f} }

// Know may spare e the decoding of a record. value is what the record was encoded from, or nil.
func (e *Evaluator) Know(record string, value any) {
	if value != nil && expr.IsDecoded(value) {
		e.record = decoded{record, value}
	}
}

// decode returns the value of text, which is was's if the text is the same.
func (e *Evaluator) decode(was decoded, text string) decoded {
	if was.text == text {
		return decoded{text, was.value} // comparing a string with itself takes no time
	}
	e.listed, e.watched = nil, watched{}
	return decoded{text, Stored(text)}
}

// result is run.Result, which it joins again only if an item's has changed.
func (e *Evaluator) result(step *config.Step, past *pb.Step) string {
	if past.GetSplit() == "" || past.Result != "" {
		return past.GetResult()
	}
	was, known := e.joined[step]
	if !known || !yields(run.ItemResults(past), was.items) {
		if was = (joined{run.Result(past), slices.Collect(run.ItemResults(past))}); e.joined == nil {
			e.joined = map[*config.Step]joined{}
		}
		e.joined[step] = was
	}
	return was.text
}

func yields(values iter.Seq[string], wanted []string) bool {
	for value := range values {
		if len(wanted) == 0 || value != wanted[0] {
			return false
		}
		wanted = wanted[1:]
	}
	return len(wanted) == 0
}

// scope holds what a step's expressions can reach. $event is the event that started the run, whichever record is in use.
// A skipped step's result is null. One that was not stored is absent, so that null is not sent in its place.
func (e *Evaluator) scope(r *pb.Run, step *config.Step, now time.Time) expr.Scope {
	results := map[string]any{}
	for _, earlier := range e.Steps {
		past := run.FindStep(r, earlier.ID())
		if earlier == step && past.GetSplit() != "" {
			break // its corrections read $result
		}
		// A read that is due to be made again keeps its old result until then, which an undoing may need.
		if result := e.result(earlier, past); past.GetSkipped() || result != "" && (past.Done || past.Sent != nil || past.Split != "") {
			if e.results == nil {
				e.results = map[*config.Step]decoded{}
			}
			e.results[earlier] = e.decode(e.results[earlier], result)
			results[earlier.Name] = e.results[earlier].value
		}
		if earlier == step {
			break
		}
	}
	e.record = e.decode(e.record, r.Input.Record)
	scope := e.Scope(run.Origin(r), e.record.value)
	scope.Key, scope.Steps, scope.Now = r.Key, results, now
	return scope
}

// A stepEvaluator implements run.Evaluator.
type stepEvaluator struct {
	*Evaluator
	step *config.Step
}

func (e stepEvaluator) For(r *pb.Run, now time.Time) run.Evaluation { return e.evaluation(r, now) }

func (e stepEvaluator) evaluation(r *pb.Run, now time.Time) *evaluation {
	scope := e.scope(r, e.step, now)
	scope.StepKey = run.StepKey(r, run.Unit{Step: e.step.ID()})
	return &evaluation{stepEvaluator: e, run: r, base: scope}
}

// An evaluation implements run.Evaluation.
type evaluation struct {
	stepEvaluator
	run  *pb.Run
	base expr.Scope
}

func (e *evaluation) Condition() run.Condition { return e.condition(e.run, e.step, e.base) }

func (e *Evaluator) condition(r *pb.Run, step *config.Step, scope expr.Scope) run.Condition {
	if c := e.needing(r, step.WhenNeeds); c.Lacking != "" {
		return c
	}
	if step.When != nil {
		if holds, err := step.When.Holds(scope.Record, scope); err != nil {
			return run.Condition{Failure: e.StepFailure(step, scope, err)}
		} else if !holds {
			return run.Condition{}
		}
	}
	return e.needing(r, step.Needs)
}

// needing is a condition that holds, and names a result that the run lacks.
func (e *Evaluator) needing(r *pb.Run, needs []config.Need) run.Condition {
	lacking, reason := e.lackingResult(r, needs)
	return run.Condition{Holds: true, Lacking: lacking, LackReason: reason}
}

func (e *evaluation) failure(key string, err error) phrase.Phrase {
	return e.StepFailure(e.step, e.base, InKey(key, err))
}
