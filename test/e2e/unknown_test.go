package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// lostReplies names the orders whose first write lands and is never acknowledged.
var lostReplies = map[string]standin.Fault{
	"1": rig.Hang, "2": standin.Reset, "3": standin.Status(http.StatusGatewayTimeout),
}

func loseReplies(site *rig.Site) {
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		return standin.FirstWrites(standin.Commit(lostReplies[r.Order]))(r)
	})
	site.SendOrders("hoa-my", 1, len(lostReplies))
}

func TestLostReplyIsSettledByAKey(t *testing.T) {
	site := alone(t, shortTimeout, rig.Kho("idempotency: {header: Idempotency-Key}"))
	rig.HonourKeys(site.Warehouse)
	site.Serve()
	loseReplies(site)

	site.AwaitRuns("state=done", 3)
	site.RequireOnce(1, 3)
	for key := range lostReplies {
		require.GreaterOrEqual(t, rig.Posts(site.Warehouse, "slips", key), 2)
	}
}

func TestLostReplyIsSettledByALookup(t *testing.T) {
	site := alone(t, shortTimeout, withLookup)
	site.Serve()
	loseReplies(site)

	site.AwaitRuns("state=done", 3)
	site.RequireOnce(1, 3)
	for key := range lostReplies {
		require.Equal(t, 1, rig.Posts(site.Warehouse, "slips", key))
	}
}

func TestLostReplyWithNeitherWaitsForAPersonToConfirm(t *testing.T) {
	site := alone(t, shortTimeout)
	site.Serve()
	loseReplies(site)

	for _, dead := range site.AwaitRuns("state=dead&class=unknown", 3) {
		site.Await("the shop to be told", func() bool { return site.Channel.Received("dead_letter", dead.Label) })
		blind := site.Call(http.MethodPost, "/runs/"+dead.ID+"/replay", note)
		require.Equal(t, http.StatusConflict, blind.Status, blind.Body)
		site.MustRun("confirm", dead.ID, "--note", "the slip is there")
	}
	site.AwaitRuns("state=done", 3)
	site.RequireOnce(1, 3)
	require.Len(t, site.Warehouse.Requests(), 3)
}

func TestLostRequestWithNeitherIsReplayedOnAPersonsWord(t *testing.T) {
	site := alone(t, shortTimeout)
	site.Warehouse.Follow(func(r standin.Request) standin.Fault { return standin.FirstWrites(lostReplies[r.Order])(r) })
	site.Serve()
	site.SendOrders("hoa-my", 1, 3)

	dead := site.AwaitRuns("state=dead&class=unknown", 3)
	site.AwaitIdle()
	require.Len(t, site.Warehouse.Requests(), 3)
	require.Zero(t, rig.TotalSlips(site.Warehouse))
	site.Configure(rig.Kho("timeout: 60s")) // so that a slow machine causes no new doubt
	site.MustRun("reload")
	for _, run := range dead {
		site.MustRun("replay", run.ID, "--not-done", "--note", "no slip is there")
	}
	site.AwaitRuns("state=done", 3)
	site.RequireOnce(1, 3)
}
