package e2e

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// untilShut bounds the calls before a gate shuts: five open the breaker, while one round of eight ends
// and another starts.
const untilShut = 5 + 8 + 8

// failedAttempts counts, in the writers' logs, the attempts that came to nothing.
func failedAttempts(writers ...*rig.Process) (n int) {
	for _, writer := range writers {
		for _, line := range writer.Logged("attempt") {
			if line.Outcome != "done" {
				n++
			}
		}
	}
	return n
}

func TestOutageEndsWithEveryOrderWrittenOnce(t *testing.T) {
	t.Parallel()
	outages := map[string]standin.Fault{
		"503": standin.Status(http.StatusServiceUnavailable), "429": rig.Throttle("0.3"),
		"hang": rig.Hang, "refused": nil,
	}
	for name, fault := range outages {
		for _, orders := range []int{1, 200} {
			t.Run(name+"/"+strconv.Itoa(orders), func(t *testing.T) { outlast(t, fault, orders) })
		}
	}
}

// outlast plays an outage (with no fault, refused connections) that lasts for some failed attempts on
// each side of a writer's kill -9. One order alone opens no breaker, so it has attempts to spare.
func outlast(t *testing.T, fault standin.Fault, orders int) {
	site := split(t, withLookup, rig.Kho("timeout: 1s, retry: {attempts: 12, first: 100ms, factor: 2, max: 10s}"))
	if fault == nil {
		site.Warehouse.Refuse()
	}
	site.Warehouse.Follow(standin.Always(fault))
	writers := []*rig.Process{site.Serve("writer"), site.Serve("writer")}
	began := time.Now()
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitClassified()
	endure := func() {
		before := failedAttempts(writers...)
		site.Await("the outage to go on", func() bool { return failedAttempts(writers...) >= before+2 })
	}
	endure()
	writers[0].Kill()
	writers = append(writers, site.Serve("writer"))
	endure()

	calls := max(len(site.Warehouse.Requests()), failedAttempts(writers...))
	probes := int(time.Since(began) / (300 * time.Millisecond)) // the shortest cooldown, and the hold
	require.LessOrEqual(t, calls, untilShut+probes, "waiting orders cost nothing: only probes call")

	site.Warehouse.Follow(nil)
	if fault == nil {
		require.NoError(t, site.Warehouse.Accept())
	}
	site.RequireOnce(1, orders)
	site.AwaitRuns("state=done", orders)
}

func TestTwoOrdersThatAlwaysFailDoNotHoldUpTheRest(t *testing.T) {
	site := alone(t, rig.Kho("retry: {attempts: 100}"))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Order == "1" || r.Order == "2" {
			return standin.Status(http.StatusServiceUnavailable)
		}
		return nil
	})
	site.Serve()
	site.SendOrders("hoa-my", 1, 2)
	site.Await("the breaker to open", func() bool { return shutBy(site, "breaker") })

	site.SendOrders("hoa-my", 3, 40)
	site.AwaitRuns("state=done", 38)
	require.Empty(t, site.Runs("state=dead"), "the good orders did not wait for the bad ones to die")
	require.Equal(t, 38, rig.TotalSlips(site.Warehouse))
}

func TestRefusedCredentialsKillAHandfulOfRuns(t *testing.T) {
	const orders = 200
	site := split(t)
	site.Warehouse.Follow(standin.Always(standin.Status(http.StatusUnauthorized)))
	site.Serve("writer")
	site.Serve("writer")
	site.SendOrders("hoa-my", 1, orders)
	site.AwaitClassified()
	site.Await("the breaker to open", func() bool { return shutBy(site, "breaker") })
	before := len(site.Warehouse.Requests())
	site.Await("three probes", func() bool { return len(site.Warehouse.Requests()) >= before+3 })

	site.Warehouse.Follow(nil)
	site.AwaitIdle()
	dead := site.AwaitRuns("state=dead&class=auth", orders-rig.TotalSlips(site.Warehouse))
	require.LessOrEqual(t, len(dead), untilShut)
}

func TestAHundred429sUseNoAttempt(t *testing.T) {
	site := alone(t, rig.Kho("retry: {attempts: 1}"))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Nth <= 100 {
			return rig.Throttle("0.01")
		}
		return nil
	})
	site.Serve()
	site.Send(order.Created())
	site.AwaitState("1", "done")
	site.RequireOnce(1, 1)
	require.Equal(t, 101, rig.Posts(site.Warehouse, "slips", "1"))
	require.False(t, hasAdvisory(site))
}

func TestHangingDestinationHoldsUpNoOther(t *testing.T) {
	site := alone(t, secondShop, rig.Kho("timeout: 1h"))
	other := site.AddWarehouse("SECOND_WAREHOUSE")
	site.Warehouse.Follow(standin.Always(rig.Hang))
	site.Serve()
	site.SendOrders("hoa-my", 1, 1500)
	site.SendOrders("an-nhien", 1, 50)

	site.AwaitRuns("shop=an-nhien&state=done", 50) // not one of the hanging calls has ended
	require.Equal(t, 50, rig.TotalSlips(other))
	require.Len(t, site.Warehouse.Requests(), 8, "the default concurrency")
}
