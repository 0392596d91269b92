package writer

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
)

// reloadGrace is how many ack waits a job waits for a rolling reload to bring its flow or step.
const reloadGrace = 3

// errAgain sends a task back to the ledger, because time has passed or someone else has changed the run.
var errAgain = errors.New("read the run again")

// A task sees one delivery of one job through. Its ctx ends its waits, never a call or a ledger write.
type task struct {
	*writer
	probes     *probes
	job        bus.Job
	limiter    *limiter.Limiter
	freeWorker func()

	// What it is working on, as last read.
	entry  ledger.Entry
	flow   flow.Flow
	step   *config.Step
	policy run.Policy
	scope  expr.Scope
	// takenUp says that the ledger already names this message as the job.
	takenUp bool

	// What it has waited out, on its own clock.
	awaitedReload bool
	awaitedCheck  time.Duration
	awaitedClaim  string
	settledAfter  uint32 // the step's newest attempt
	// unsent holds its claims that may be in the ledger, although their write never left.
	unsent []string
}

func (t *task) run(ctx context.Context) {
	defer t.probes.leave(t)
	release := bus.Hold(t.job, t.AckWait)
	err := t.persist(ctx, func() error {
		err := t.advance(ctx)
		if err == nil && t.current() && t.entry.Job.PendingDeath != nil {
			return errAgain // the job stays in hand, since a shut gate would keep it in the queue
		}
		return err
	})
	if err == nil && !t.current() {
		err = t.persist(ctx, func() error { return t.Ledger.Publish(context.WithoutCancel(ctx), t.entry.Run) })
	}
	release()
	switch {
	case errors.Is(err, kv.ErrNotFound), err == nil && !t.current():
		_ = t.job.Ack()
	case err != nil:
		t.Log.Error().Err(err).Str("run", t.job.Run).Msg("left a job for its next delivery")
	default:
		_ = t.job.NakWithDelay(max(t.untilDue(), time.Millisecond))
	}
}

// advance moves the run on by what is due. Afterwards the job is either spent or backing off.
func (t *task) advance(ctx context.Context) (err error) {
	if t.entry, err = t.Ledger.GetForJob(context.WithoutCancel(ctx), t.job.Run, t.job.Ticket); err != nil || !t.current() {
		return err
	}
	t.takenUp = t.entry.Job.Holder != 0
	t.entry.Job.Holder = t.job.Sequence // stored with whatever the task stores first
	if ctx.Err() != nil {
		return t.handBack(ctx)
	}
	if t.entry.Job.PendingDeath != nil {
		if wait := run.Expire(t.entry.Run, t.Ledger.Now()); wait > 0 {
			return t.park(ctx, wait, nil)
		}
		return t.save(ctx)
	}
	if wait := t.untilDue(); wait > t.AckWait {
		return t.save(ctx)
	} else if wait > 0 {
		return t.park(ctx, wait, nil)
	}
	if run.WasRevived(t.entry.Run) {
		if err := t.takeUp(ctx); err != nil {
			return err
		}
	}
	if t.entry.Unchecked {
		return t.awaitCheck(ctx)
	}
	if ready, err := t.resolve(ctx); !ready {
		return err
	}
	past := run.FindStep(t.entry.Run, t.step.ID())
	if intent := past.GetIntent(); intent != nil {
		return t.takeOver(ctx, intent)
	}
	if t.policy.MustSettle(past) && t.settledAfter != past.Made {
		return t.park(ctx, t.policy.Settling(past), func() { t.settledAfter = past.Made })
	}
	if wait := t.policy.SettlingAfter503(past, t.Ledger.Now()); wait > 0 {
		return t.park(ctx, wait, nil)
	}
	if !t.policy.MustSettle(past) { // else the lookup speaks first
		if wanted, err := t.wanted(ctx); !wanted {
			return err
		}
	}
	return t.attempt(ctx)
}

// wanted reports whether the step is to be made. If not, it has dealt with the run.
func (t *task) wanted(ctx context.Context) (bool, error) {
	r, holds := t.entry.Run, true
	lacking, reason := t.flow.LackingResult(r, t.step.WhenNeeds)
	if lacking == nil && t.step.When != nil {
		var err error
		if holds, err = t.step.When.Holds(t.scope.Record, t.scope); err != nil {
			return false, t.misconfigured(ctx, err)
		}
	}
	if lacking == nil && holds {
		lacking, reason = t.flow.LackingResult(r, t.step.Needs)
	}
	switch {
	case lacking != nil && run.Unsettled(r) == nil:
		run.LacksResult(r, lacking.ID(), reason, t.Ledger.Now())
	case !holds:
		run.Skip(r, t.flow.Plan(), t.policy, t.Ledger.Now())
	default:
		return true, nil
	}
	return false, t.save(ctx)
}

// resolve finds the job's flow and step in the config. If it cannot, it has dealt with the run.
func (t *task) resolve(ctx context.Context) (ready bool, err error) {
	r := t.entry.Run
	c, replaced := t.Config.Watch()
	f, known := flow.Of(c, r)
	if (!known || f.StepByID(r.Job.Step) == nil) && !t.awaitedReload {
		t.freeWorker()
		select {
		case <-ctx.Done():
		case <-replaced:
		case <-time.After(reloadGrace * t.AckWait):
			t.awaitedReload = true
		}
		return false, errAgain
	}
	if !known {
		run.Kill(r, run.ClassConfig, phrase.New("run.flow_gone", "Flow", r.Flow), t.Ledger.Now())
		return false, t.save(ctx)
	}
	if run.Realign(r, f.Plan(), t.Ledger.Now()) {
		return false, t.save(ctx)
	}
	t.flow, t.step = f, f.StepByID(r.Job.Step)
	t.policy, t.scope = f.Policy(t.step), f.StepScope(r, t.step)
	t.policy.LookupFirst = t.policy.LookupFirst || r.AskFirst
	t.probes.enter(t)
	return true, nil
}

func (t *task) current() bool { return run.IsCurrentJob(t.entry.Run, t.job.Ticket, t.job.Sequence) }

func (t *task) untilDue() time.Duration { return t.entry.Job.Due.AsTime().Sub(t.Ledger.Now()) }

// takeUp names this message as the job in the ledger.
func (t *task) takeUp(ctx context.Context) error {
	if t.takenUp {
		return nil
	}
	err := t.save(ctx)
	t.takenUp = err == nil
	return err
}

// park waits without taking up a worker, and calls done if it was not cut short.
func (t *task) park(ctx context.Context, wait time.Duration, done func()) error {
	if err := t.takeUp(ctx); err != nil { // or its spare copies would all wait too, and each be handed back
		return err
	}
	t.freeWorker()
	if retry.Sleep(ctx, wait) && done != nil {
		done()
	}
	return errAgain
}

// handBack swaps the job for a fresh one. A Nak would use a delivery up, and this was no failure.
func (t *task) handBack(ctx context.Context) error {
	run.Defer(t.entry.Run)
	return t.save(ctx)
}

func (t *task) misconfigured(ctx context.Context, cause error) error {
	reason := t.flow.StepMasker(t.scope).Phrase(flow.InStep(t.step, cause))
	run.KillSettled(t.entry.Run, run.ClassConfig, reason, t.Ledger.Now())
	return t.save(ctx)
}

// save stores the run, provided that nobody has changed it since the task read it.
func (t *task) save(ctx context.Context) error {
	return t.Ledger.Save(context.WithoutCancel(ctx), &t.entry)
}
