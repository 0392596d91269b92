package writer

import (
	"context"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/store/ledger"
)

// runGrowth is what a run takes while it is worked on, for each of its bytes: its record decoded, its request, and the
// copies that storing it makes.
const runGrowth = 12

// runMemory bounds the large runs that a process works on at once. The reserve takes one run with the largest default
// record, so a slow destination's runs hold up no other's.
var runMemory = fair.Limits{Shared: 64 << 20, Reserve: 64 << 20, Little: 32 << 20}

// findRoom waits until there is memory for a large run. Small runs need no claim, since `concurrency` bounds them.
func (t *task) findRoom(ctx context.Context) {
	if t.room == nil && t.job.RunSize > 0 {
		// A stopping writer still reads the run to give its job back, and those ahead of it soon end.
		t.room, _ = t.memory.Acquire(context.WithoutCancel(ctx), t.job.Lane.Consumer(), runGrowth*t.job.RunSize)
	}
}

// putAside frees a large run's memory for the length of a wait, after which the run is read again.
func (a *attempt) putAside() {
	if a.room != nil {
		a.room.Release()
		a.room, a.entry, a.flow, a.plan = nil, ledger.Entry{}, nil, nil
		a.work, a.Prepared = nil, destination.Prepared{}
	}
}
