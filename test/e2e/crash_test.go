package e2e

import (
	"context"
	"net"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestFiveKillsOnTheWayLoseAndRepeatNothing(t *testing.T) {
	const orders, kills, senders = 600, 5, 4
	site := alone(t, withLookup, shortTimeout)
	// The kills come as the warehouse stalls on each hundredth order, its slip written and its reply unsent.
	var stalled atomic.Int64
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if id, _ := strconv.Atoi(r.Order); !r.Writes() || id%100 != 0 || id == orders {
			return nil
		}
		return standin.Commit(func(x *standin.Exchange) {
			stalled.Add(1)
			rig.Hang(x)
		})
	})
	process := site.Serve()
	var shop errgroup.Group
	for sender := range senders {
		shop.Go(func() error {
			for id := 1 + sender; id <= orders; id += senders {
				if _, err := site.Deliver("hoa-my", standin.NewOrder(int64(id)).Created()); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for kill := range int64(kills) {
		site.Await("the next stalled write", func() bool { return stalled.Load() > kill })
		process.Kill()
		process = site.Serve()
	}
	require.NoError(t, shop.Wait())

	site.RequireOnce(1, orders)
	site.AwaitRuns("state=done", orders)
}

func TestSIGKILLAroundAWrite(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault        standin.Fault
		layer, state string
	}{
		"before it lands, with a lookup": {rig.Hang, withLookup, "done"},
		"after it lands, with a lookup":  {standin.Commit(rig.Hang), withLookup, "done"},
		"after it lands, with no lookup": {standin.Commit(rig.Hang), "{}", "dead"},
	} {
		t.Run(name, func(t *testing.T) {
			site := alone(t, rig.Kho("timeout: 3s"), c.layer)
			site.Warehouse.Follow(standin.FirstWrites(c.fault))
			process := site.Serve()
			site.Send(order.Created())
			site.Await("the write", func() bool { return rig.Posts(site.Warehouse, "slips", "1") == 1 })
			process.Kill()

			site.Serve()
			if run := site.AwaitState("1", c.state); c.state == "dead" {
				require.Equal(t, "unknown", run.Class)
			}
			site.RequireOnce(1, 1)
		})
	}
}

func TestSignalBeforeAndAfterAWrite(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.Process){"SIGTERM": (*rig.Process).Stop, "SIGKILL": (*rig.Process).Kill} {
		t.Run(name, func(t *testing.T) {
			site := alone(t)
			withoutWriter := site.Serve("receiver", "classifier")
			site.Send(order.Created())
			end(withoutWriter)
			require.Empty(t, site.Warehouse.Requests())

			whole := site.Serve()
			site.AwaitState("1", "done")
			end(whole)

			site.Serve()
			site.RequireOnce(1, 1)
			require.Len(t, site.Warehouse.Requests(), 1)
		})
	}
}

func TestSIGTERMFinishesTheCallInFlight(t *testing.T) {
	site := alone(t, threeSteps, rig.Kho("timeout: 60s"))
	slow, release := held()
	site.Warehouse.Follow(only("slips", slow))
	process := site.Serve()
	site.Send(order.Created())
	site.Await("the write", func() bool { return rig.Posts(site.Warehouse, "slips", "1") == 1 })

	process.Signal(syscall.SIGTERM)
	site.Await("intake to close", func() bool { return !listening(t.Context(), process.Hooks) })
	require.False(t, process.Ended(), "it waits for its call")
	release()
	require.NoError(t, process.Wait())

	site.Serve()
	site.AwaitState("1", "done") // with no lookup, any doubt would have made it a dead letter
	require.Equal(t, []int{1, 1, 1}, posts(site))
}

func listening(ctx context.Context, address string) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}

func TestFrozenWriterWakesToFindItsWorkDone(t *testing.T) {
	site := split(t, shortTimeout, `
flows:
  stock-slip:
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}}
      - name: invoice
        to: kho
        path: /invoices
        body: {order: .id}
        lookup: {path: '/invoices?order=\(.id)', found: .slips, first: false} # so a stale writer would not look
`)
	frozen := site.Serve("writer")
	site.Warehouse.Follow(only("slips", func(x *standin.Exchange) {
		assert.NoError(t, frozen.Freeze())
		standin.Serve(x)
	}))
	site.Send(order.Created())
	site.Await("the write", func() bool { return rig.TotalSlips(site.Warehouse) == 1 })

	site.Serve("writer")
	site.AwaitState("1", "done")
	require.GreaterOrEqual(t, len(site.Warehouse.Requests()), 4, "the second writer looked the slip up")
	frozen.Signal(syscall.SIGCONT)
	frozen.Stop() // it drains, so whatever it meant to do is done
	site.RequireOnce(1, 1)
	require.Equal(t, []int{0, 1, 1}, posts(site))
}
