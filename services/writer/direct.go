package writer

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/stack"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
)

// directPatience bounds a direct job's expressions and its wait for a slot, since the classifier waits too. A rush at a
// quick destination then waits in EVENTS, which costs nothing, and one at a slow destination waits in its lane.
const directPatience = 250 * time.Millisecond

// A direct is a job that has no message (see ledger.Direct), and whose first write is claimed. Its task is like that of
// a spare message that never becomes the holder, so it yields to any message that changes the run.
type direct struct {
	*attempt
	lane  *lane
	turn  turn
	ended chan struct{}
}

// unpublished is a direct job's receipt. Its task publishes a job that is to wait, so only Ack has a meaning.
type unpublished func()

func (ended unpublished) Ack() error                 { ended(); return nil }
func (unpublished) NakWithDelay(time.Duration) error { return nil }
func (unpublished) InProgress() error                { return nil }

func (t *task) isDirect() bool {
	_, is := t.job.Receipt.(unpublished)
	return is
}

// relieveHolder replaces a message that another process took while the direct job's call was open. That process is
// waiting out the call's whole timeout, and nothing tells it of the outcome.
func (t *task) relieveHolder() {
	if job := t.entry.Job; t.isDirect() && job.GetTicket() == t.job.Ticket && job.Holder != 0 {
		run.Requeue(t.entry.Run)
	}
}

// Claim implements ledger.Writer.
func (w *writer) Claim(e *ledger.Entry, record any, ended func()) ledger.Claim {
	w.mu.RLock()
	l := w.lanes[bus.Lane{Shop: e.Shop, Destination: e.Job.Destination}]
	if l == nil || !l.takesDirect(e) {
		w.mu.RUnlock()
		return nil
	}
	w.busy.Add(1) // under the lock, so that a stopping writer waits for it
	w.mu.RUnlock()

	t := l.newTask(bus.Job{Lane: l.name, Run: e.Id, Ticket: e.Job.Ticket, Receipt: unpublished(ended)}, func() {})
	t.entry, t.isHolder = *e, true
	d := &direct{attempt: &attempt{task: t}, lane: l, ended: make(chan struct{})}
	if _, taken := l.direct.LoadOrStore(e.Id, d); taken {
		w.busy.Done()
		return nil
	}
	ctx, cancel := context.WithTimeout(l.running, directPatience)
	defer cancel()
	if !d.prepare(ctx, record) || !d.claim(ctx) {
		if ctx.Err() != nil {
			l.drained.Store(false)
		}
		d.end()
		return nil
	}
	return d
}

// takesDirect lets no new order overtake those that wait in the queue.
func (l *lane) takesDirect(e *ledger.Entry) bool {
	if !l.route.Load().limiter.NeedsOnlySlot(e.Shop) {
		l.drained.Store(false) // this one is about to wait
	}
	return l.drained.Load() && e.Job.Item == "" && l.running.Err() == nil
}

// prepare renders the first write, unless something else must be done before it.
func (d *direct) prepare(ctx context.Context, record any) bool {
	d.seen.Reread(d.entry.Run)
	if d.Hold.Wait(noWait) != nil || !d.findStepIn(d.Config.Get()) || d.policy.Reads || d.policy.LookupFirst {
		return false
	}
	d.flow.Know(d.entry.Input.Record, record)
	d.evaluating.Context = ctx
	defer func() { d.evaluating.Context = context.Background() }()
	for ctx.Err() == nil {
		switch kind := d.next().Kind; kind {
		case run.DoEvaluate:
			d.observeCondition()
		case run.DoRender:
			d.observeRequest()
		default:
			return kind == run.DoTakeTurn && d.Size <= smallRequest
		}
	}
	return false
}

// claim is attempt.call and attempt.write up to the save, with no wait but that for a slot.
func (d *direct) claim(ctx context.Context) bool {
	credential, refusal := d.Caller.Credential(noWait, d.flow.To(d.step))
	if refusal != nil || !d.Ledger.MakeRoom(&d.entry, d.seen.Request.Sent).IsZero() {
		return false
	}
	if d.credential, d.permit = &credential, d.limiter.AcquireSlot(ctx, d.entry.Shop); d.permit == nil {
		return false
	}
	if d.turn = d.takeTurn(); d.turn.Kind != run.DoSend {
		return false
	}
	d.turn.claim(d.entry.Run, d.Ledger.Now())
	return true
}

// noWait asks for what is at hand.
var noWait = func() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}()

// Send implements ledger.Claim.
func (d *direct) Send(stored ledger.Entry) {
	d.entry = stored
	d.permit.Charge(d.Call.Calls())
	d.Metrics.Turn(stored.Job, d.Ledger.Now())
	go func() {
		defer d.end()
		stack.Reserve()
		d.probes.enter(d.task)
		d.run(d.lane.running, d.sendFirst)
	}()
}

func (d *direct) sendFirst(ctx context.Context) error {
	defer d.releasePermit()
	if ended, err := d.sendClaimed(ctx, d.turn); ended || err != nil {
		return err
	}
	return d.performAll(ctx)
}

// Drop implements ledger.Claim.
func (d *direct) Drop() {
	_ = d.job.Ack()
	d.end()
}

// Retract implements ledger.Claim.
func (d *direct) Retract(admitting context.Context) {
	d.seen.Unsent = append(d.seen.Unsent, d.turn.intent.Claim)
	d.releasePermit()
	go func() {
		defer d.end()
		<-admitting.Done()
		d.run(d.lane.running, func(ctx context.Context) (err error) {
			if err = d.reread(ctx); err == nil {
				_, err = d.retract(ctx)
			}
			return err
		})
	}()
}

func (d *direct) end() {
	d.releasePermit()
	d.lane.direct.Delete(d.job.Run)
	close(d.ended)
	d.busy.Done()
}

// awaitDirect keeps a message from working beside its run's direct job, whose open intent it would have to wait out.
func (l *lane) awaitDirect(t *task) {
	if d, running := l.direct.Load(t.job.Run); running {
		t.freeWorker()
		<-d.(*direct).ended
	}
}
