package writer

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
)

// maxLookupPages bounds the calls of one lookup.
const maxLookupPages = 1000

// readGrace is how long a stopping writer waits for a read. A model may take minutes, during which a
// restart would take no webhooks, and a read can be made again.
const readGrace = 10 * time.Second

// ask makes a call that changes nothing, and so needs no claim.
func (a *attempt) ask(ctx context.Context, request *destination.Request) (run.Reply, error) {
	for {
		if reply, err := a.askOnce(ctx, request); err != nil || !reply.Again {
			return reply, err
		}
	}
}

func (a *attempt) askOnce(ctx context.Context, request *destination.Request) (run.Reply, error) {
	if err := a.permit.Calls(ctx, request.Calls()); err != nil {
		return run.Reply{}, err
	}
	calling, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.timeout())
	defer cancel()
	if a.timeout() > readGrace {
		defer context.AfterFunc(ctx, func() {
			retry.Sleep(calling, readGrace)
			cancel()
		})()
	}
	reply := a.send(calling, request)
	if reply.Outcome != run.OK && errors.Is(calling.Err(), context.Canceled) {
		return run.Reply{}, context.Canceled
	}
	return reply, nil
}

// read performs a read-only step and holds its result to the step's rules.
func (a *attempt) read(ctx context.Context) (reply run.Reply, err error) {
	if a.step.Each == nil {
		reply, err = a.ask(ctx, a.Call)
	} else {
		reply, err = a.readEach(ctx)
	}
	if err != nil || reply.Outcome != run.OK {
		return reply, err
	}
	if len(reply.Result) > a.roomForResult() {
		return a.tooLarge(), nil
	}
	if broken := flow.BrokenByResult(a.step, reply.Result, a.unit().Scope); !broken.IsZero() {
		reply.Outcome, reply.Reason = run.Failed, broken
	}
	return reply, nil
}

// readEach makes the calls that have no answer yet. The answers are stored with whatever ends the attempt.
func (a *attempt) readEach(ctx context.Context) (run.Reply, error) {
	answers, room := run.Answers(a.entry.Run), a.roomForResult()
	var results []string
	for request, err := range a.Calls {
		if err != nil {
			return run.Reply{Outcome: run.Failed, Reason: a.unit().Failure(err)}, nil
		}
		hash := request.Hash()
		result, known := answers[hash]
		if !known {
			reply, err := a.ask(ctx, request)
			if err != nil || reply.Outcome != run.OK {
				reply.Reason = phrase.New("run.in_item", "Number", len(results)+1).Because(reply.Reason)
				return reply, err
			}
			result = cmp.Or(reply.Result, "null")
		}
		if room -= len(hash) + len(result); room < 0 {
			return a.tooLarge(), nil
		}
		answers[hash], results = result, append(results, result)
	}
	return run.Reply{Outcome: run.OK, Result: "[" + strings.Join(results, ",") + "]"}, nil
}

func (a *attempt) roomForResult() int { return a.resultsLimit() - run.ResultsSize(a.entry.Run) }

func (a *attempt) resultsLimit() int { return a.Jobs.Limits(a.flow.Config.Server.MaxBody).Results }

func (a *attempt) tooLarge() run.Reply {
	return run.Reply{Outcome: run.Failed, Reason: phrase.New("run.results_too_large", "Limit", a.resultsLimit())}
}

// search reads the lookup's pages until one has the write. The Absence of its reply is that of them all.
func (a *attempt) search(ctx context.Context) (run.Reply, error) {
	var seen run.Absence
	asked := map[string]bool{}
	for page := a.Lookup; !asked[page.Preview().URL] && len(asked) < maxLookupPages; {
		asked[page.Preview().URL] = true
		reply, err := a.ask(ctx, page)
		if err != nil || reply.Outcome != run.OK || reply.Result != "" {
			return reply, err
		}
		if seen = seen.And(reply.Absence); seen.Next == "" {
			reply.Absence = seen
			return reply, nil
		}
		if page, err = page.Page(seen.Next); err != nil {
			return run.Reply{Outcome: run.Retry, Reason: phrase.Of(err)}, nil
		}
	}
	return run.Reply{Outcome: run.Retry, Reason: phrase.New("lookup.endless", "Limit", maxLookupPages)}, nil
}
