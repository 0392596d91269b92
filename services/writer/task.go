package writer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
)

// errAgain sends a task back to the ledger, because time has passed or someone else has changed the run.
var errAgain = errors.New("read the run again")

// A task handles one delivery of one job. Its ctx ends its waits, never a write or a change to the ledger.
type task struct {
	*writer
	probes     *probes
	job        bus.Job
	limiter    *limiter.Limiter
	freeWorker func()
	room       *fair.Claim
	// forRequest is the memory that the job's largest request so far needs.
	forRequest int
	// evaluating is the context of the run's expressions. It is the task's only while their results can be dropped.
	evaluating struct{ context.Context }

	// The run as last read, its flow in the config, and its job's call. plan is nil if the flow is gone, and step if the call is.
	entry  ledger.Entry
	flow   *flow.Evaluator
	plan   run.Plan
	step   *config.Step
	policy run.Policy
	seen   run.Observed
	// isHolder says that the ledger names this message as the job.
	isHolder      bool
	awaitedReload bool
}

// run does the job, and answers it. begin takes the place of the first call to work.
func (t *task) run(ctx context.Context, begin func(context.Context) error) {
	defer t.probes.leave(t)
	defer func() { t.room.Release() }()
	release := bus.Hold(t.job, t.AckWait)
	work := begin
	err := t.persist(ctx, func() error {
		err := work(ctx)
		if work = t.work; err == nil && t.current() && t.entry.Job.PendingDeath != nil {
			return errAgain // it is waited for here, since a shut gate would keep the job in the queue
		}
		return err
	})
	replaced := err == nil && (t.isDirect() || !t.current())
	if replaced {
		err = t.persist(ctx, func() error { return t.Ledger.Publish(context.WithoutCancel(ctx), t.entry.Run) })
	}
	release()
	switch {
	case errors.Is(err, kv.ErrNotFound), err == nil && replaced:
		_ = t.job.Ack()
	case err != nil:
		t.Log.Error().Err(err).Str("run", t.job.Run).Msg("left a job for its next delivery")
	default:
		_ = t.job.NakWithDelay(max(t.entry.Job.Due.AsTime().Sub(t.Ledger.Now()), time.Millisecond))
	}
}

// work reads the run and does what run.Next says. Afterwards the job is either replaced or backing off.
func (t *task) work(ctx context.Context) (err error) {
	t.findRoom(ctx)
	if err = t.reread(ctx); err != nil {
		return err
	}
	if !t.current() {
		_, err = t.retract(ctx)
		return err
	}
	t.isHolder = t.entry.Job.Holder == t.job.Sequence
	t.entry.Job.Holder = t.job.Sequence // stored with whatever the task stores first
	if ctx.Err() == nil && run.WasRevived(t.entry.Run) {
		err = t.becomeHolder(ctx)
	}
	// The items of a step share a job, so the run is read once for them all.
	for unit := (run.Unit{}); err == nil && t.current() && unit != run.UnitAt(t.entry.Job); {
		unit = run.UnitAt(t.entry.Job)
		err = t.attempt(ctx)
	}
	return err
}

func (t *task) reread(ctx context.Context) (err error) {
	t.entry, err = t.Ledger.GetForJob(context.WithoutCancel(ctx), t.job.Run, t.job.Ticket)
	return err
}

// attempt does what run.Next says for the run's current unit.
func (t *task) attempt(ctx context.Context) error {
	t.seen.Reread(t.entry.Run)
	if t.Hold.Wait(ctx) != nil || ctx.Err() != nil {
		return t.leave(ctx)
	}
	if !t.findStep(ctx) {
		return errAgain
	}
	a := &attempt{task: t}
	defer a.releasePermit()
	return a.performAll(ctx)
}

func (t *task) next() run.Action { return run.Next(t.entry.Run, t.plan, t.seen, t.Ledger.Now()) }

// findStep looks the job's flow and step up in the config. If either is missing, another process may have
// reloaded before this one, so it first waits for a reload and reports false.
func (t *task) findStep(ctx context.Context) bool {
	c, replaced := t.Config.Watch()
	if t.findStepIn(c) && !t.entry.Unchecked { // which may wait for an hour
		t.probes.enter(t)
	}
	if t.step != nil || t.awaitedReload {
		return true
	}
	t.freeWorker()
	select {
	case <-ctx.Done():
	case <-replaced:
	case <-time.After(bus.ReloadGrace * t.AckWait):
		t.awaitedReload = true
	}
	return false
}

func (t *task) findStepIn(c *config.Config) (found bool) {
	switch f, known := flow.Of(c, t.entry.Run); {
	case !known:
		t.flow, t.plan = nil, nil
	case t.flow == nil || t.flow.Config != c:
		f.Context = &t.evaluating
		t.flow = f.Evaluator()
		t.plan = t.flow.Plan()
		t.entry.SaveWholeNext() // under another plan, any step may change
	}
	if t.step = nil; t.plan != nil {
		t.step = t.flow.CallOf(t.entry.Run, run.UnitAt(t.entry.Job))
		_, t.policy = t.plan.Call(t.entry.Run, run.UnitAt(t.entry.Job))
	}
	return t.step != nil
}

func (t *task) current() bool { return run.IsCurrentJob(t.entry.Run, t.job.Ticket, t.job.Sequence) }

// becomeHolder names this message as the job in the ledger.
func (t *task) becomeHolder(ctx context.Context) error {
	if t.isHolder {
		return nil
	}
	err := t.save(ctx)
	t.isHolder = err == nil
	return err
}

// leave gives the job back at a stop.
func (t *task) leave(ctx context.Context) error {
	if retracted, err := t.retract(ctx); retracted {
		return err
	}
	return t.requeue(ctx)
}

// retract says so if the run holds a claim that this task never sent. Any other writer could only doubt it.
func (t *task) retract(ctx context.Context) (retracted bool, err error) {
	if t.step == nil || t.entry.Job == nil || !slices.Contains(t.seen.Unsent, run.Current(t.entry.Run).GetIntent().GetClaim()) {
		return false, nil
	}
	action := t.next()
	if retracted = action.Kind == run.DoRecord; retracted {
		_, err = (&attempt{task: t}).perform(ctx, action)
	}
	return retracted, err
}

// requeue replaces the job with a fresh one. A Nak would use up a delivery, and this was no failure.
func (t *task) requeue(ctx context.Context) error {
	run.Defer(t.entry.Run)
	return t.save(ctx)
}

// save stores the run, provided that nobody has changed it since the task read it.
func (t *task) save(ctx context.Context) error {
	return t.Ledger.SaveForWriter(context.WithoutCancel(ctx), &t.entry)
}

// lastTries is how often a stopping writer asks an unreachable ledger again before it leaves.
const lastTries = 3

// persist repeats do until it works. The job is held meanwhile, so an outage of NATS uses up
// no deliveries, and an outcome that only this task knows is not lost.
func (t *task) persist(ctx context.Context, do func() error) error {
	for failures, left := 0, lastTries; ; {
		err := do()
		switch {
		case errors.Is(err, errAgain), errors.Is(err, kv.ErrConflict):
			continue
		case err == nil, left == 0,
			errors.Is(err, kv.ErrNotFound), errors.Is(err, kv.ErrUnreadable), errors.As(err, new(ledger.TooLargeError)):
			return err
		case ctx.Err() != nil:
			left--
		}
		if failures++; failures == 1 {
			t.Log.Warn().Err(err).Str("run", t.job.Run).Msg("waiting for NATS")
		}
		time.Sleep(retryBusAfter)
	}
}
