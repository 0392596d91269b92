package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// replayAtOnce has n people replay a run together, and counts the answers by status.
func replayAtOnce(site *rig.Site, run rig.Run, n int) map[int]int {
	counts := map[int]int{}
	for _, answer := range together(n, func(int) rig.Answer {
		return site.Call(http.MethodPost, "/runs/"+run.ID+"/replay", note)
	}) {
		counts[answer.Status]++
	}
	return counts
}

func TestTenReplaysAfterARestartRepeatNoFinishedStep(t *testing.T) {
	site := alone(t, threeSteps)
	site.Warehouse.Follow(only("invoices", refusal))
	first := site.Serve()
	site.Send(order.Created())
	dead := site.AwaitState("1", "dead")
	require.Equal(t, "business", dead.Class)

	first.Kill()
	site.Serve()
	site.Warehouse.Follow(nil)
	require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusConflict: 9}, replayAtOnce(site, dead, 10))

	site.AwaitState("1", "done")
	site.AwaitIdle()
	require.Equal(t, []int{1, 1, 2}, posts(site))
	require.Equal(t, 3, rig.TotalSlips(site.Warehouse))
	requests := site.Warehouse.Requests()
	require.JSONEq(t, `{"order": 1, "slip": "PK-2"}`, requests[len(requests)-1].Body, "step 2's result survives")
}

func TestOneOfTwoReplaysWins(t *testing.T) {
	site := split(t, threeSteps)
	site.Serve("writer")
	site.Serve("writer")
	site.Warehouse.Follow(only("slips", refusal))
	site.Send(order.Created())
	dead := site.AwaitState("1", "dead")

	site.Warehouse.Follow(nil)
	require.Equal(t, map[int]int{http.StatusOK: 1, http.StatusConflict: 1}, replayAtOnce(site, dead, 2))
	site.AwaitState("1", "done")
	site.AwaitIdle()
	require.Equal(t, []int{1, 2, 1}, posts(site))
}

func TestBulkReplayTouchesExactlyThePreviewedRuns(t *testing.T) {
	site := alone(t, secondShop, rig.Kho("breaker: off"))
	other := site.AddWarehouse("SECOND_WAREHOUSE")
	other.Follow(standin.FirstWrites(refusal))
	site.Warehouse.Follow(standin.FirstWrites(refusal))
	site.Serve()
	site.SendOrders("hoa-my", 1, 5)
	site.SendOrders("an-nhien", 1, 3)
	site.AwaitRuns("state=dead", 8)
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Order == "6" || r.Order == "7" {
			return standin.Commit(standin.Reset)
		}
		return nil
	})
	site.SendOrders("hoa-my", 6, 7)
	site.AwaitRuns("state=dead&class=unknown", 2)

	preview := site.Post("/runs/replay", `{"shop": "hoa-my", "note": "fixed", "dry_run": true}`)
	require.Regexp(t, `"count":\s*5\b`, preview)
	site.AwaitIdle()
	require.Len(t, site.Warehouse.Requests(), 7, "a dry run sends nothing")

	require.Regexp(t, `"count":\s*5\b`, site.Post("/runs/replay", `{"shop": "hoa-my", "note": "fixed"}`))
	site.AwaitRuns("shop=hoa-my&state=done", 5)
	site.RequireOnce(1, 7)
	require.Len(t, site.Warehouse.Requests(), 12)
	require.Len(t, other.Requests(), 3)
	require.Len(t, site.Runs("state=dead"), 5)
}
