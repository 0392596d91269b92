package writer

import (
	"context"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/store/ledger"
)

// runGrowth is what a run takes while it is worked on, for each of its bytes: its record decoded, its request, and the
// copies that storing it makes.
const runGrowth = 12

// A body over smallRequest needs room, at requestGrowth times its size. The run's may not cover it: an expression can
// make much of little.
const smallRequest, requestGrowth = 64 << 10, 3

// runMemory bounds the large runs and requests that a process works on at once. The reserve takes one run with the largest default
// record, so a slow destination's runs hold up no other's.
var runMemory = fair.Limits{Shared: 48 << 20, Reserve: 64 << 20, Little: 32 << 20}

// An answer over smallAnswer needs room until the ledger has it, at answerGrowth times its size.
const smallAnswer, answerGrowth = 4 << 10, 3

// answerMemory bounds the answers that wait for the ledger. `concurrency` does not, since their calls have ended.
var answerMemory = fair.Limits{Shared: 24 << 20, Reserve: 12 << 20, Little: 3 << 20}

// roomForAnswer waits while the attempt still has its slot, so that no further call adds to what waits. It returns nil
// for a small answer, and at a stop.
func (a *attempt) roomForAnswer(ctx context.Context, end run.AttemptEnd) *fair.Claim {
	size := max(len(end.Result), len(a.sent.result)) + len(a.sent.refusal)
	if size <= smallAnswer {
		return nil
	}
	room, _ := a.answers.Acquire(ctx, a.job.Lane.Consumer(), answerGrowth*size)
	return room
}

// findRoom waits until there is memory for a large run or request. Small ones need no claim, since `concurrency` bounds them.
func (t *task) findRoom(ctx context.Context) {
	if t.room == nil && t.need() > 0 {
		// A stopping writer still reads the run to give its job back, and those ahead of it soon end.
		t.room, _ = t.memory.Acquire(context.WithoutCancel(ctx), t.job.Lane.Consumer(), t.need())
	}
}

func (t *task) need() int { return max(runGrowth*t.job.RunSize, t.forRequest) }

// hasRoomForRequest reports whether the attempt may keep what it has rendered. If not, findRoom will wait for enough.
func (a *attempt) hasRoomForRequest() bool {
	if a.Size <= smallRequest || requestGrowth*a.Size <= a.need() {
		return true
	}
	a.room.Release()
	a.forRequest = requestGrowth * a.Size
	if a.room = a.memory.TryAcquire(a.job.Lane.Consumer(), a.need()); a.room == nil {
		a.forget()
	}
	return a.room != nil
}

// putAside frees a large run's memory for the length of a wait, after which the run is read again.
func (a *attempt) putAside() {
	if a.room != nil {
		a.room.Release()
		a.forget()
	}
}

func (a *attempt) forget() {
	a.room, a.entry, a.flow, a.plan = nil, ledger.Entry{}, nil, nil
	a.work, a.Prepared = nil, destination.Prepared{}
}
