package writer

import (
	"cmp"
	"context"
	"strings"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

// requests are a step's, rendered before any is sent.
type requests struct {
	calls  []*destination.Request // one, unless the step has `each`
	lookup *destination.Request
}

func (t *task) prepare() (prepared requests, err error) {
	prepared.calls, prepared.lookup, err = destination.PrepareStep(t.flow.To(t.step), t.step, t.scope)
	return prepared, err
}

// read performs a read-only step and holds its result to the step's rules.
func (a *attempt) read(ctx context.Context) (reply run.Reply, err error) {
	if a.step.Each == nil {
		reply, err = a.ask(ctx, a.calls[0])
	} else {
		reply, err = a.readEach(ctx)
	}
	if err != nil || reply.Outcome != run.OK {
		return reply, err
	}
	if len(reply.Result) > a.roomForResult() {
		return a.tooLarge(), nil
	}
	broken, err := flow.Broken(a.step.Rules, flow.Stored(reply.Result), a.scope)
	if err != nil {
		broken = flow.InKey("rules", err) // a reply of another shape; a person can overrule this too
	}
	if !broken.IsZero() {
		reply.Outcome, reply.Reason = run.Failed, broken
	}
	return reply, nil
}

// readEach makes the calls that have no answer yet. The answers are stored with whatever ends the attempt.
func (a *attempt) readEach(ctx context.Context) (run.Reply, error) {
	answers, room := run.Answers(a.entry.Run), a.roomForResult()
	results := make([]string, len(a.calls))
	for i, request := range a.calls {
		hash := request.Hash()
		result, known := answers[hash]
		if !known {
			reply, err := a.ask(ctx, request)
			if err != nil || reply.Outcome != run.OK {
				reply.Reason = phrase.New("run.in_item", "Number", i+1).Because(reply.Reason)
				return reply, err
			}
			result = cmp.Or(reply.Result, "null")
		}
		if room -= len(hash) + len(result); room < 0 {
			return a.tooLarge(), nil
		}
		answers[hash], results[i] = result, result
	}
	return run.Reply{Outcome: run.OK, Result: "[" + strings.Join(results, ",") + "]"}, nil
}

func (t *task) roomForResult() int {
	room := t.resultsLimit()
	for _, step := range t.entry.Steps {
		room -= len(step.Result)
	}
	return room
}

func (t *task) resultsLimit() int { return t.Jobs.Limits(t.flow.Config.Server.MaxBody).Results }

func (t *task) tooLarge() run.Reply {
	return run.Reply{Outcome: run.Failed, Reason: phrase.New("run.results_too_large", "Limit", t.resultsLimit())}
}
