package writer

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/retry"
)

const (
	// maxPassedOver bounds the jobs that go to the back of the queue in search of one guarded write.
	maxPassedOver = 1000
	// awaitGuardedFor is the pause before an unguarded job looks again whether it may probe.
	awaitGuardedFor = 250 * time.Millisecond
)

// probes picks the job of a lane that tests an open breaker. A probe that fails leaves its write in doubt,
// which on an unguarded step takes a person, so such a job gives way to a guarded write.
type probes struct {
	mu         sync.Mutex
	guarded    map[*task]bool  // the guarded writes in hand
	passedOver map[string]bool // the runs that have given way since the last probe
}

func (p *probes) enter(t *task) {
	if t.policy.Reads || t.policy.Unguarded() {
		p.leave(t)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.guarded == nil {
		p.guarded = map[*task]bool{}
	}
	p.guarded[t] = true
}

func (p *probes) leave(t *task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.guarded, t)
}

// A probeTurn is what a job does with the probe that it was offered.
type probeTurn int

const (
	takeProbe    probeTurn = iota
	goToBack               // a guarded write may be further down the queue
	awaitGuarded           // one is in hand, waiting to settle
)

// offer decides for t. A run that comes round a second time has seen the whole queue.
func (p *probes) offer(t *task) probeTurn {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case !t.policy.Unguarded() || !t.flow.HasGuardedWrite(t.step.To):
	case len(p.guarded) > 0:
		return awaitGuarded
	case !p.passedOver[t.job.Run] && len(p.passedOver) < maxPassedOver:
		if p.passedOver == nil {
			p.passedOver = map[string]bool{}
		}
		p.passedOver[t.job.Run] = true
		return goToBack
	}
	p.passedOver = nil
	return takeProbe
}

// giveWay lets another job have the probe.
func (t *task) giveWay(ctx context.Context, turn probeTurn) error {
	if turn == goToBack {
		return t.handBack(ctx)
	}
	retry.Sleep(ctx, awaitGuardedFor) // keeping its worker, or the lane would pull every other job to wait here too
	return errAgain
}
