package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestBigIDsKeepEveryDigit(t *testing.T) {
	site := alone(t)
	site.Warehouse.Follow(standin.FirstWrites(refusal))
	site.Serve()
	for _, id := range []int64{8202522731445525542, 8202522731445525543} {
		big := standin.NewOrder(id)
		site.Send(big.Created())
		run := site.AwaitState(big.Key(), "dead")
		require.Equal(t, big.Key(), run.Key)
		require.Regexp(t, `"id":\s*`+big.Key()+`\b`, site.Get("/runs/"+run.ID), "the record")
		out := site.MustRun("show", run.ID, "--json")
		require.Regexp(t, `"id":\s*`+big.Key()+`\b`, out)

		site.Post("/runs/"+run.ID+"/replay", note)
		site.AwaitState(big.Key(), "done")
		require.Len(t, site.Warehouse.Slips("slips", big.Key()), 1)
	}
	require.Len(t, site.Runs(""), 2)
}

// storm sends the order 50 times at once over the receivers, and counts the copies that were taken for new.
func storm(t *testing.T, receivers ...*rig.Process) (fresh int) {
	for _, receipt := range together(50, func(i int) standin.Receipt {
		receipt, _ := receivers[i%len(receivers)].Shop("hoa-my").Send(t.Context(), order.Created())
		return receipt // with status 0 after an error
	}) {
		require.Equal(t, http.StatusOK, receipt.Status)
		if !receipt.Duplicate {
			fresh++
		}
	}
	return fresh
}

func TestOneEventFiftyTimesOverTwoReceivers(t *testing.T) {
	site := split(t)
	site.Serve("writer")
	require.Equal(t, 1, storm(t, site.Serve("receiver"), site.Serve("receiver", "classifier", "writer")))
	site.RequireOnce(1, 1)
	site.AwaitRuns("", 1)
}

func TestOneEventAgainAfterARestart(t *testing.T) {
	site := alone(t)
	process := site.Serve()
	require.Equal(t, 1, storm(t, process))
	site.AwaitState("1", "done")
	process.Kill()

	require.Zero(t, storm(t, site.Serve()), "the dedup window outlives kill -9")
	site.RequireOnce(1, 1)
}

func TestOneEventAgainPastTheDedupWindow(t *testing.T) {
	site := alone(t, "nats: {dedup_window: 200ms}")
	process := site.Serve()
	site.Send(order.Created())
	site.AwaitState("1", "done")

	site.Await("the window to forget the event", func() bool { return storm(t, process) > 0 })
	site.RequireOnce(1, 1)
	require.Len(t, site.Warehouse.Requests(), 1)
	require.Len(t, site.Runs(""), 1)
}

func TestCancelledBeforeCreatedWritesNothing(t *testing.T) {
	site := alone(t)
	site.Serve()
	site.Send(rig.Cancelled(order))
	site.Send(order.Created())
	site.AwaitState("1", "closed")
	site.AwaitIdle()
	require.Empty(t, site.Warehouse.Requests())
}

func TestUnreadableBodiesEachBecomeADeadLetter(t *testing.T) {
	site := alone(t)
	site.Serve()
	bodies := []string{"", "null", "[]", "{"}
	for _, body := range bodies {
		site.Send(standin.Webhook{Topic: "orders/create", Body: []byte(body)})
	}
	site.AwaitRuns("state=dead&class=business", len(bodies))
	require.Empty(t, site.Warehouse.Requests())
}

func TestFullStoreRefusesThroughARestartAndRecovers(t *testing.T) {
	site := alone(t, "nats: {max_storage: 8MiB}")
	process := site.Serve()
	site.Post(kho+"/pause", note)
	accepted := 0
	accepts := func() bool {
		bulky := standin.NewOrder(int64(accepted + 1))
		bulky.Note = strings.Repeat("x", 100<<10)
		receipt, err := site.Shop("hoa-my").Send(t.Context(), bulky.Created())
		require.NoError(t, err)
		if receipt.Status != http.StatusOK {
			require.Equal(t, http.StatusServiceUnavailable, receipt.Status)
			return false
		}
		accepted++
		return true
	}
	js := site.JetStream()
	// A 503 alone proves little: the receiver also refuses for a moment on its estimate of unclassified events.
	site.Await("a refusal by a full store", func() bool {
		for accepts() {
			require.Less(t, accepted, 80, "more was accepted than fits")
		}
		site.AwaitClassified()
		account, err := js.AccountInfo(t.Context())
		require.NoError(t, err)
		return bus.Capacity{Used: int64(account.Store), Limit: 8 << 20}.Full()
	})
	require.Positive(t, accepted)
	process.Kill()
	site.Serve()
	require.False(t, accepts(), "after a restart")
	site.Await("the alert", func() bool { return len(site.Channel.Notices("storage")) > 0 })
	site.Post(kho+"/resume", note)
	site.RequireOnce(1, accepted)
	require.Equal(t, accepted, rig.TotalSlips(site.Warehouse))

	site.Configure("nats: {max_storage: 64MiB}")
	site.MustRun("reload")
	site.Await("intake to resume", accepts)
	site.RequireOnce(1, accepted)
}
