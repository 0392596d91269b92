package writer

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/retry"
)

// An attempt performs actions for one revision of a run.
type attempt struct {
	*task
	// Each is set when an action first needs it.
	work *flow.Work
	destination.Prepared
	permit     *limiter.Permit
	credential *destination.Credential
	sent       sentCall
}

// performAll does what run.Next says until the task has to read the run again or is finished.
func (a *attempt) performAll(ctx context.Context) (err error) {
	for ended := false; !ended && err == nil; {
		ended, err = a.perform(ctx, a.next())
	}
	return err
}

// perform does one action, and reports whether the task has to read the run again or is finished.
func (a *attempt) perform(ctx context.Context, action run.Action) (ended bool, err error) {
	switch action.Kind {
	case run.DoWait:
		a.releasePermit()
		return true, a.wait(ctx, action)
	case run.DoEvaluate:
		return a.evaluate(ctx, a.observeCondition)
	case run.DoShare:
		share, err := a.Ledger.Share(context.WithoutCancel(ctx), a.entry.Run, a.unit().Unit)
		a.seen.Share = &share
		return false, err
	case run.DoRender:
		ended, err = a.evaluate(ctx, a.observeRequest)
		if !ended && !a.hasRoomForRequest() {
			return true, errAgain
		}
	case run.DoLookUp, run.DoRead, run.DoTakeTurn:
		if ended, err = a.call(ctx, action); errors.Is(err, limiter.ErrShut) || errors.Is(err, context.Canceled) {
			action.Defer(a.entry.Run)
			return true, a.save(ctx)
		}
	case run.DoRecord:
		return a.finish(ctx, action, action.End)
	default:
		unit := run.UnitAt(a.entry.Job)
		action.Apply(a.entry.Run, a.plan, a.Ledger.Now())
		if err = a.save(ctx); err != nil || !a.current() || run.UnitAt(a.entry.Job) != unit {
			return true, err
		}
		a.seen.Stored(action, a.entry.Run, a.Ledger.Now())
		return true, errAgain
	}
	return ended, err
}

func (a *attempt) observeCondition() { a.seen.Condition = new(a.unit().Condition()) }

func (a *attempt) observeRequest() {
	a.seen.Request = new(run.Request)
	a.Prepared, *a.seen.Request = destination.PrepareWork(a.unit())
}

// evaluate lets ctx stop a slow expression. What that gave is then not acted on, and the job is given back.
func (a *attempt) evaluate(ctx context.Context, expressions func()) (ended bool, err error) {
	a.evaluating.Context = ctx
	expressions()
	if a.evaluating.Context = context.Background(); ctx.Err() != nil {
		return true, a.requeue(ctx)
	}
	return false, nil
}

// wait performs a DoWait without using a worker. A long backoff is left to the queue.
func (a *attempt) wait(ctx context.Context, action run.Action) error {
	// Unless this message is the holder, its copies would all wait too, and each be requeued.
	if err := a.becomeHolder(ctx); err != nil || action.For == run.ForBackoff && action.Delay > a.AckWait {
		return err
	}
	a.freeWorker()
	a.putAside()
	if retry.Sleep(ctx, action.Delay) {
		a.seen.Waited(action)
	}
	return errAgain
}

// unit returns the unit that the attempt is for, even once the run has gone on to another.
func (a *attempt) unit() flow.Work {
	if a.work == nil {
		a.work = new(a.flow.Work(a.entry.Run, a.Ledger.Now()))
	}
	return *a.work
}

// call passes the gate, gets a credential, and makes the action's calls.
func (a *attempt) call(ctx context.Context, action run.Action) (ended bool, err error) {
	if a.permit == nil {
		if a.permit, err = a.limiter.Acquire(ctx, a.entry.Shop); err != nil {
			return true, err
		}
		if choice := a.probes.offer(a); choice != run.TakeProbe {
			return true, a.giveWay(ctx, choice)
		}
		a.Metrics.Turn(a.entry.Job, a.Ledger.Now())
	}
	if a.credential == nil {
		credential, refusal := a.Caller.Credential(ctx, a.flow.To(a.step))
		if a.credential = &credential; refusal != nil && ctx.Err() != nil {
			return true, ctx.Err()
		} else if refusal != nil {
			return a.finish(ctx, action, run.AttemptEnd{Reply: *refusal})
		}
	}
	var reply run.Reply
	switch action.Kind {
	case run.DoLookUp:
		reply, err = a.search(ctx)
		a.seen.Lookup = &reply
		return false, err
	case run.DoRead:
		if reply, err = a.read(ctx); err != nil {
			return true, err
		}
		return a.finish(ctx, action, run.AttemptEnd{Reply: reply})
	default:
		return a.write(ctx)
	}
}

func (a *attempt) timeout() time.Duration { return a.flow.To(a.step).Timeout.Duration }

func (a *attempt) send(ctx context.Context, request *destination.Request) run.Reply {
	start := time.Now()
	reply := a.Caller.Send(ctx, request, *a.credential)
	a.sent = sentCall{request, time.Since(start), reply.Result, reply.Refusal}
	a.Metrics.Call(a.flow.Shop, a.flow.To(a.step), reply, a.sent.took)
	a.permit.AddCost(reply.Cost)
	return reply
}

// finish tells the gate and the ledger how the attempt ended. With renewed credentials the permit is kept for one more try.
func (a *attempt) finish(ctx context.Context, action run.Action, end run.AttemptEnd) (ended bool, err error) {
	defer a.roomForAnswer(ctx, end).Release()
	if a.credential != nil && (end.Outcome == run.Auth || end.MaybeAuth) {
		renewable := a.Caller.Expire(context.WithoutCancel(ctx), a.flow.To(a.step), *a.credential)
		end.Renewed = renewable && action.MayRenew && !end.MaybeAuth
	}
	if a.permit != nil {
		if end.Probe = end.Probe || a.permit.Probe; !end.Renewed {
			a.permit.Release(a.health(end)) // first, so that the gate is shut before the run's next job exists
			a.freeWorker()
		}
	}
	if err := a.record(ctx, end); err != nil || !end.Renewed || !a.current() || run.UnitAt(a.entry.Job) != a.unit().Unit {
		return true, err
	}
	a.credential, a.sent = nil, sentCall{}
	a.seen.Renew(end)
	return false, nil
}

func (a *attempt) health(end run.AttemptEnd) gate.Result {
	if !end.ShowsHealth() {
		return gate.Result{}
	}
	return gate.Result{
		Run: a.job.Run, Outcome: end.Outcome, RetryAfter: end.RetryAfter, NoCredit: end.NoCredit,
		Read: a.step.Reads(a.flow.To(a.step)),
	}
}

func (a *attempt) releasePermit() {
	if a.permit != nil {
		a.permit.Release(gate.Result{})
	}
}
