package writer

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// awaitGuardedFor is the pause before an unguarded job looks again whether it may probe.
	awaitGuardedFor = 250 * time.Millisecond
	// maxPicks is how many of the newest orders are offered one probe. An order may be unable to call yet.
	maxPicks = 3
)

// probes keeps what a lane needs to know to choose the job that tests an open breaker. The oldest and the newest
// order take turns, since the failures may be due to a run of bad orders at either end.
type probes struct {
	mu         sync.Mutex
	guarded    map[*task]bool
	passedOver map[string]bool
	// tried has the runs that have probed, or been picked to, since the breaker opened.
	tried map[string]bool
	// picks is how many more of the newest orders may be offered the next probe. At 0 it is the oldest's.
	picks int
}

func newProbes() *probes {
	return &probes{guarded: map[*task]bool{}, passedOver: map[string]bool{}, tried: map[string]bool{}}
}

// forget is for a breaker that has closed.
func (p *probes) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.picks = 0
	clear(p.tried)
}

func (p *probes) wantNewest() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.picks > 0
}

// pickNewest returns the job of the newest order that has not been tried.
func (p *probes) pickNewest(tail []bus.StoredJob) (_ bus.Job, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	tail = slices.DeleteFunc(tail, func(j bus.StoredJob) bool { return p.tried[j.Run] })
	if len(tail) == 0 {
		p.picks = 0
		return bus.Job{}, false
	}
	newest := slices.MaxFunc(tail, func(a, b bus.StoredJob) int {
		return cmp.Or(a.Opened.Compare(b.Opened), cmp.Compare(a.Sequence, b.Sequence))
	})
	p.picks--
	p.tried[newest.Run] = true
	return bus.Job{Run: newest.Run, Ticket: newest.Ticket, Sequence: newest.Sequence, Receipt: undelivered{}}, true
}

// undelivered is the receipt of a job that is still in the queue. Its delivery comes later, and is like any second one.
type undelivered struct{}

func (undelivered) Ack() error                       { return nil }
func (undelivered) NakWithDelay(time.Duration) error { return nil }
func (undelivered) InProgress() error                { return nil }

func (p *probes) enter(t *task) {
	if !t.policy.Reads && !t.policy.Unguarded() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.guarded[t] = true
	}
}

func (p *probes) leave(t *task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.guarded, t)
}

// offer says what an attempt does with its permit. One that is not for a probe is always taken.
func (p *probes) offer(a *attempt) run.ProbeChoice {
	if !a.permit.Probe {
		return run.TakeProbe
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	queue := run.ProbeQueue{HasGuardedStep: a.flow.HasGuardedWrite(a.step.To), GuardedHeld: len(p.guarded), PassedOver: p.passedOver}
	choice := queue.Choose(a.job.Run, a.policy)
	switch choice {
	case run.GoToBack:
		p.passedOver[a.job.Run] = true
	case run.TakeProbe:
		clear(p.passedOver)
		p.tried[a.job.Run], p.picks = true, maxPicks
		if _, picked := a.job.Receipt.(undelivered); picked {
			p.picks = 0
		}
	default:
	}
	return choice
}

// giveWay lets another job have the probe.
func (a *attempt) giveWay(ctx context.Context, choice run.ProbeChoice) error {
	a.releasePermit()
	if choice == run.GoToBack {
		return a.requeue(ctx)
	}
	retry.Sleep(ctx, awaitGuardedFor) // keeping its worker, or the lane would pull every other job to wait here too
	return errAgain
}
