package writer

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An attempt is a task's turn at the destination.
type attempt struct {
	*task
	requests
	permit     *limiter.Permit
	credential destination.Credential
}

// errMovedOn says that the step needed no write after all, and that the run has been stored as it now is.
var errMovedOn = errors.New("the run has moved on")

// attempt goes through the gate, makes the step's calls and records what came of them.
func (t *task) attempt(ctx context.Context) error {
	prepared, err := t.prepare()
	if err != nil {
		return t.misconfigured(ctx, err)
	}
	if !t.policy.Reads && run.OwesDoubt(t.entry.Run) {
		return t.doubtUnseen(ctx, t.intent(prepared))
	}
	permit, err := t.limiter.Acquire(ctx)
	if err != nil {
		return t.handBack(ctx)
	}
	defer permit.Release(gate.Result{})
	if permit.Probe {
		if turn := t.probes.offer(t); turn != takeProbe {
			permit.Release(gate.Result{})
			return t.giveWay(ctx, turn)
		}
	}
	t.Metrics.Turn(t.entry.Job, t.Ledger.Now())
	a := &attempt{task: t, requests: prepared, permit: permit}
	for renewed := false; ; renewed = true {
		report, err := a.call(ctx)
		switch {
		case errors.Is(err, errMovedOn):
			return nil
		case errors.Is(err, limiter.ErrShut), errors.Is(err, context.Canceled):
			return t.handBack(ctx)
		case err != nil:
			return err
		}
		report.Probe = permit.Probe
		if report.Outcome == run.Auth {
			report.Renewed = t.Caller.Expire(context.WithoutCancel(ctx), t.flow.To(t.step), a.credential) && !renewed
		}
		if !report.Renewed {
			permit.Release(a.result(report)) // first, so that the gate is shut before the run's next job exists
			t.freeWorker()
		}
		if err := t.record(ctx, report); err != nil || !report.Renewed || !t.current() {
			return err
		}
		if past := run.FindStep(t.entry.Run, t.step.ID()); report.Intent != nil &&
			(past.Made != report.Intent.Attempt || t.policy.MustSettle(past)) {
			return errAgain // another writer took the step over meanwhile
		}
	}
}

// call is "one attempt": ask, claim, send.
func (a *attempt) call(ctx context.Context) (run.AttemptEnd, error) {
	var refusal *run.Reply
	if a.credential, refusal = a.Caller.Credential(ctx, a.flow.To(a.step)); refusal != nil {
		return run.AttemptEnd{Reply: *refusal}, ctx.Err()
	}
	if a.policy.Reads {
		reply, err := a.read(ctx)
		return run.AttemptEnd{Reply: reply}, err
	}
	if past := run.FindStep(a.entry.Run, a.step.ID()); a.policy.MustAsk(past) {
		inDoubt := a.policy.MustSettle(past)
		reply, err := a.lookUp(ctx, past)
		if err != nil || reply.Outcome != run.OK || reply.Result != "" {
			return run.AttemptEnd{Reply: reply, Lookup: true}, err
		}
		if !run.Absent(a.entry.Run, a.flow.Plan(), a.Ledger.Now()) {
			return run.AttemptEnd{}, cmp.Or(a.save(ctx), errMovedOn)
		}
		if inDoubt {
			if wanted, err := a.wanted(ctx); !wanted {
				return run.AttemptEnd{}, cmp.Or(err, errMovedOn)
			}
		}
	}
	return a.write(ctx)
}

// write claims the step on the revision that the lookup vouched for, and only then sends.
func (a *attempt) write(ctx context.Context) (run.AttemptEnd, error) {
	if err := a.permit.Call(ctx); err != nil {
		return run.AttemptEnd{}, err
	}
	// The deadline is fixed before the claim, so whoever finds the intent knows when the call is over.
	calling, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.policy.Timeout)
	defer cancel()
	intent := a.intent(a.requests)
	allowed := run.Begin(a.entry.Run, a.policy, intent, intent.At.AsTime())
	if err := a.save(ctx); err != nil {
		a.unsent = append(a.unsent, intent.Claim)
		return run.AttemptEnd{}, err
	}
	if !allowed {
		return run.AttemptEnd{}, errMovedOn
	}
	reply := a.send(calling, a.calls[0])
	if reply.Outcome == run.OK && reply.Result == "" && a.lookup != nil && len(a.flow.NeededOf(a.step)) > 0 {
		found, _ := a.search(ctx) // if that fails too, the step that needs the result asks a person
		reply.Result = found.Result
	}
	return run.AttemptEnd{Reply: reply, Intent: intent}, nil
}

func (t *task) intent(prepared requests) *pb.Intent {
	return &pb.Intent{
		Claim: rand.Text(), At: timestamppb.New(t.Ledger.Now()), TimeoutMs: uint64(t.policy.Timeout.Milliseconds()),
		StepKey: run.StepKey(t.entry.Run, t.step.ID()), RequestHash: prepared.calls[0].Hash(), Keyed: t.policy.KeyWindow > 0,
		SettleMs: uint64(t.policy.Settle.Milliseconds()), Target: destination.Target(prepared.calls[0], prepared.lookup),
	}
}

func (a *attempt) send(ctx context.Context, request *destination.Request) run.Reply {
	start := time.Now()
	reply := a.Caller.Send(ctx, request, a.credential)
	a.Metrics.Call(a.flow.Shop, a.flow.To(a.step), reply, time.Since(start))
	a.permit.AddCost(reply.Cost)
	return reply
}

// result is what the gate learns. A lookup that answers teaches it nothing: reads are often up while writes are down.
func (a *attempt) result(report run.AttemptEnd) gate.Result {
	if report.Lookup && (report.Outcome == run.OK || report.Outcome == run.Unknown) {
		return gate.Result{}
	}
	return gate.Result{
		Run: a.job.Run, Outcome: report.Outcome, RetryAfter: report.RetryAfter, NoCredit: report.NoCredit, Read: a.policy.Reads,
	}
}

// takeOver deals with an open intent. Its writer may be alive and calling, so the call's whole time
// limit is waited out before that same claim is turned into doubt.
func (t *task) takeOver(ctx context.Context, intent *pb.Intent) error {
	report := run.AttemptEnd{Intent: intent}
	switch {
	case slices.Contains(t.unsent, intent.Claim):
		report.Outcome, report.Reason, report.Probe = run.Retry, phrase.New("run.unconfirmed_claim"), true
	case t.awaitedClaim != intent.Claim:
		return t.park(ctx, time.Duration(intent.TimeoutMs)*time.Millisecond, func() { t.awaitedClaim = intent.Claim })
	default:
		report.Outcome, report.Reason = run.Unknown, run.WriterStopped
	}
	return t.record(ctx, report)
}
