package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// backlog queues orders behind a pause, starts two writers and lets them loose. It returns when it did so.
func backlog(site *rig.Site, orders int) (resumed time.Time, writers []*rig.Process) {
	site.Post(kho+"/pause", note)
	writers = []*rig.Process{site.Serve("writer"), site.Serve("writer")}
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitClassified()
	resumed = time.Now()
	site.Post(kho+"/resume", note)
	return resumed, writers
}

func requireEachWorked(t *testing.T, writers []*rig.Process) {
	for _, writer := range writers {
		require.NotEmpty(t, writer.Logged("attempt"))
	}
}

func TestTwoWritersDrainABacklogAtTheRate(t *testing.T) {
	const orders, concurrency, gap = 80, 4, time.Second / 20
	site := split(t, rig.Kho("rate: 20/s, concurrency: 4"))
	resumed, writers := backlog(site, orders)
	site.RequireOnce(1, orders)
	requireEachWorked(t, writers)

	requests := site.Warehouse.Requests()
	for i, early := range requests {
		require.GreaterOrEqual(t, early.At.Sub(resumed), time.Duration(i)*gap, "call %d came early", i+1)
		// A busy machine can delay calls that were sent on time, and so bunch up as many as can be in flight.
		for n, late := range requests[i:] {
			require.GreaterOrEqual(t, late.At.Sub(early.At), time.Duration(n-concurrency)*gap, "a burst from call %d", i+1)
		}
	}
}

func TestTwoWritersShareTheConcurrency(t *testing.T) {
	const orders = 120
	site := split(t, rig.Kho("concurrency: 3"))
	site.Warehouse.Follow(standin.Always(func(x *standin.Exchange) {
		time.Sleep(50 * time.Millisecond) // a slow warehouse, so that calls overlap
		standin.Serve(x)
	}))
	_, writers := backlog(site, orders)
	site.RequireOnce(1, orders)
	requireEachWorked(t, writers)

	most := 0
	for _, request := range site.Warehouse.Requests() {
		most = max(most, request.InFlight)
	}
	require.Equal(t, 3, most)
}

func TestTwoWritersShareTheBudget(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// budget has a place for the number of calls that it pays for.
		budget    string
		overshoot int
	}{
		"calls":              {"budget: {calls: %d}", 0},
		"money":              {"cost: 100, budget: {money: %d00}", 0},
		"money from replies": {"cost: 'if .id then 100 else 0 end', budget: {money: %d00}, concurrency: 4", 4},
	} {
		t.Run(name, func(t *testing.T) {
			budget := func(calls int) string { return rig.Kho(fmt.Sprintf(c.budget, calls)) }
			site := split(t, budget(25), noMidnight())
			spend := func(calls int, writers ...*rig.Process) {
				site.Await("the budget to be spent", func() bool {
					return rig.TotalSlips(site.Warehouse) >= calls && shutBy(site, "budget")
				})
				for _, writer := range writers {
					writer.Stop()
				}
				require.LessOrEqual(t, len(site.Warehouse.Requests()), calls+c.overshoot)
			}
			_, writers := backlog(site, 100)
			spend(25, writers...)

			site.Configure(budget(40)) // new writers get what was added, not a new day
			site.MustRun("reload")
			spend(40, site.Serve("writer"), site.Serve("writer"))
			require.Empty(t, site.Runs("state=dead"))
		})
	}
}

// noMidnight puts the shop where its day, and so its budget, will not end during the test.
func noMidnight() string {
	if hour := time.Now().UTC().Hour(); hour < 20 {
		return "shops: {hoa-my: {timezone: UTC}}"
	}
	return "shops: {hoa-my: {timezone: Asia/Ho_Chi_Minh}}"
}
