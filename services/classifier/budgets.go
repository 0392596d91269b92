package classifier

import (
	"context"

	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// maxEvents are in progress at once, apart from the reserve.
	maxEvents = 256
	workBytes = 64 << 20
	// decodedGrowth is how many times its size a body takes while it is read.
	decodedGrowth = 24
	// An entry of a plan takes entryBytes, and storedGrowth times its record until the ledger has it.
	entryBytes   = 1536
	storedGrowth = 4
	// A large record takes more: opening its run may decode it again, and list its items.
	largeGrowth = 16
)

// budgets are what the shops take turns at.
type budgets struct {
	bodies    *fair.Budget // bytes of the events that wait in line
	memory    *fair.Budget // bytes of the events in progress
	cores     *fair.Budget // events being read
	writes    *fair.Budget // records being admitted, behind which a neighbour's writes to the ledger wait
	inquiries *fair.Budget
}

func newBudgets() budgets {
	return budgets{
		bodies:    fair.NewBudget(fair.Limits{Shared: 24 << 20, Reserve: 8 << 20, Little: 256 << 10}),
		memory:    fair.NewBudget(fair.Limits{Shared: workBytes, Reserve: 48 << 20, Little: 16 << 20}),
		cores:     fair.NewBudget(coreLimits(false)),
		writes:    fair.NewBudget(fair.Limits{Shared: maxEvents, Reserve: 64, Little: 4}),
		inquiries: fair.NewBudget(fair.Limits{Shared: 4, Reserve: 8, Little: 1}),
	}
}

// coreLimits leaves one core free. With none, each hop of a neighbour's order would wait for Go to preempt a slow rule.
// A lone shop has no neighbour.
func coreLimits(loneShop bool) fair.Limits {
	cores := fair.Cores
	if !loneShop {
		cores = max(1, cores-1)
	}
	return fair.Limits{Shared: cores, Reserve: 8, Little: 1}
}

// bytesToRead estimates the memory that making a body's plan takes.
func bytesToRead(size int) int { return max(workBytes/maxEvents, decodedGrowth*size) }

// bytesToAdmit estimates the memory that an event takes once its plan is made.
func bytesToAdmit(size int, plan intake.Plan) int {
	for _, entry := range plan.Entries {
		growth := storedGrowth
		if len(entry.Record()) >= bus.LargeRun {
			growth = largeGrowth
		}
		size += entryBytes + growth*len(entry.Record())
	}
	return max(workBytes/maxEvents, size)
}

// A grant is the memory and the core with which one event is read.
type grant struct{ memory, core *fair.Claim }

func (b budgets) grant(ctx context.Context, shop string, size int) (g grant, err error) {
	if g.memory, err = b.memory.Acquire(ctx, shop, bytesToRead(size)); err != nil {
		return g, err
	}
	g.core, err = b.cores.Acquire(ctx, shop, 1)
	return g, err
}

func (g grant) release() {
	g.core.Release()
	g.memory.Release()
}
