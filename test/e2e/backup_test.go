package e2e

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// guards has a step of each kind: a read, one that `when` skips, one with a lookup, one with a key, and a bare one.
const guards = `
shops:
  hoa-my:
    destinations:
      keyed: {type: http, url: "${KEYED}", idempotency: {header: Idempotency-Key, window: 24h}}
flows:
  stock-slip:
    steps:
      - {name: stock, to: kho, method: GET, path: /stock}
      - {name: gift, to: kho, when: "false", path: /gifts, body: {order: .id}}
      - name: slip
        to: kho
        path: /slips
        body: {order: .id}
        lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}
      - {name: invoice, to: keyed, path: /slips, body: {order: .id, slip: $steps.slip.id, stock: $steps.stock}}
      - {name: note, to: kho, path: /notes, body: {order: .id}}
`

func replayRestored(t *testing.T, site *rig.Site) {
	t.Helper()
	site.MustRun("replay", "--shop", "hoa-my", "--class", "restored", "--note", "none was cancelled")
}

func TestARestoredBackupWritesNothingTwice(t *testing.T) {
	site := alone(t, guards)
	keyed := site.AddWarehouse("KEYED")
	rig.HonourKeys(keyed)

	// In the backup, orders 1 and 2 are done, 3 and 4 are queued, and 5 and 6 are not classified.
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 2)
	site.AwaitRuns("state=done", 2)
	old.Stop()
	old = site.Serve("receiver", "classifier", "console")
	site.SendOrders("hoa-my", 3, 4)
	site.AwaitRuns("state=new", 2)
	old.Stop()
	old = site.Serve("receiver")
	site.SendOrders("hoa-my", 5, 6)
	require.Contains(t, site.MustRun("backup", "motlan.backup"), "6 events")
	old.Stop()

	// The installation goes on: it finishes those, and order 7, which the backup knows nothing of.
	old = site.Serve()
	site.SendOrders("hoa-my", 7, 7)
	site.AwaitRuns("state=done", 7)
	out, err := site.Motlan("restore", "motlan.backup")
	require.Error(t, err)
	require.Contains(t, out, "stop it first")
	old.Kill()
	site.LoseData()

	report := site.MustRun("restore", "motlan.backup")
	require.Contains(t, report, "2 unfinished runs")
	require.Regexp(t, `The gap: from \d{4}-.* to \d{4}-`, report)
	require.Contains(t, report, "shop hoa-my, flow stock-slip, step note: neither key nor lookup")
	require.NotRegexp(t, "step (stock|slip|invoice):", report)
	require.Contains(t, report, "shop hoa-my, flow stock-slip, step invoice, until ")

	calls := len(site.Warehouse.Requests())
	site.Serve()
	site.AwaitRuns("class=restored", 4)
	replayRestored(t, site)
	site.AwaitRuns("state=new", 4)
	require.True(t, shutBy(site, "pause"))
	require.Len(t, site.Warehouse.Requests(), calls)
	for _, destination := range []string{"kho", "keyed"} {
		require.Contains(t, report, "motlan resume hoa-my "+destination)
		site.MustRun("resume", "hoa-my", destination)
	}
	for _, stopped := range site.AwaitRuns("state=dead&class=unknown", 4) {
		require.Contains(t, stopped.Reason, "restored from a backup")
		site.Post("/runs/"+stopped.ID+"/confirm", note)
	}
	site.AwaitRuns("state=done", 6)
	site.SendOrders("hoa-my", 1, 8)               // the platform sends everything again, and a new order
	site.AwaitRuns("state=dead&class=unknown", 2) // neither 7 nor 8 says when it was created
	site.Post("/runs/"+site.AwaitState("7", "dead").ID+"/confirm", note)
	site.Post("/runs/"+site.AwaitState("8", "dead").ID+"/replay", `{"note": "not there", "not_done": true}`)
	site.AwaitRuns("state=done", 8)

	site.RequireOnce(1, 8)
	lost, duplicated := rig.WrongCounts(keyed, 1, 8)
	require.Empty(t, append(lost, duplicated...))
	require.Empty(t, site.Warehouse.Slips("gifts", ""))
	for id := 1; id <= 8; id++ {
		require.Len(t, site.Warehouse.Slips("notes", strconv.Itoa(id)), 1, "order %d", id)
	}
}

func TestABackupUnderLoadHasEveryOrderAcceptedBeforeIt(t *testing.T) {
	const before, all = 150, 300
	site := alone(t, withLookup)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, before)
	var load errgroup.Group
	load.Go(func() (err error) {
		for id := before + 1; id <= all && err == nil; id++ {
			_, err = site.Deliver("hoa-my", standin.NewOrder(int64(id)).Created())
		}
		return err
	})
	site.MustRun("backup", "motlan.backup")
	require.NoError(t, load.Wait())
	old.Kill()
	site.LoseData()

	site.MustRun("restore", "motlan.backup")
	site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	site.AwaitIdle()
	replayRestored(t, site)
	site.RequireOnce(1, before)
	for id := 1; id <= before; id++ {
		site.AwaitState(strconv.Itoa(id), "done")
	}
	site.SendOrders("hoa-my", before+1, all)
	site.RequireOnce(1, all)
}

func TestARestoredInstallationThatWasIdleGoesOn(t *testing.T) {
	site := alone(t, withLookup)
	old := site.Serve()
	site.SendOrders("hoa-my", 1, 3)
	site.RequireOnce(1, 3)
	site.MustRun("backup", "motlan.backup")
	old.Kill()
	site.LoseData()

	site.MustRun("restore", "motlan.backup")
	site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	site.AwaitIdle()
	site.SendOrders("hoa-my", 1, 4)
	site.RequireOnce(1, 4)
}
