package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const twoClients = `
version: 1
channels:
  it: {type: webhook, url: "${CHANNEL}/it"}
  hub: {type: http, url: "${WAREHOUSE}"}
watchdog: {notify: [it]}
templates:
  client:
    notify: [chat]
    flows: [slip]
    destinations: {chat: {type: webhook, url: "${CHANNEL}/client"}}
shops:
  hoa-my: {extends: client, sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}}
  tra-viet: {extends: client, sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}}
flows:
  slip: {on: {source: web, events: [orders/create]}, key: .id, steps: [{name: slip, to: hub, path: /slips, body: {order: .id}}]}
`

func TestAShopIsHeldAloneAndNotRemovedWithItsOrders(t *testing.T) {
	t.Parallel()
	site := rig.New(t, twoClients)
	process := site.Serve()
	require.Equal(t, 1, strings.Count(site.MustRun("doctor", "--listen", process.Hooks), "✓ alert"))
	require.Len(t, site.Channel.Notices("test"), 1, "the watchdog's alone")
	require.NotContains(t, site.MustRun("doctor", "--listen", process.Hooks, "--shop", "hoa-my"), "tra-viet")
	require.Len(t, site.Channel.Notices("test"), 2)

	site.MustRun("pause", "hoa-my")
	site.Send(standin.NewOrder(1).Created())
	site.AwaitRuns("key=1", 1)
	site.SendOrders("tra-viet", 2, 2)
	site.AwaitState("2", "done")
	require.Regexp(t, `hoa-my +1 +1 +0 .*The whole shop is paused\n1 shop is healthy`, site.MustRun("status"))
	require.Contains(t, site.MustRun("inbox"), "motlan resume hoa-my")

	site.Configure("shops: {hoa-my: null}")
	refusal, err := site.Motlan("reload")
	require.Error(t, err)
	require.Contains(t, refusal, "hoa-my is removed, but has 1 unfinished")
	planned, _ := site.Motlan("plan")
	require.Contains(t, planned, "hoa-my is removed, but has 1 unfinished")

	site.Configure(`shops: {hoa-my: {destinations: {kho: {type: http, url: "${WAREHOUSE}"}}}}`)
	process.Signal(syscall.SIGHUP)
	site.Await("the history", func() bool { return strings.Contains(site.Get("/history"), "shops.hoa-my.destinations.kho") })
	require.Regexp(t, `kho .*paused by`, site.MustRun("status", "--shop", "hoa-my"), "a new destination is held too")
	require.Empty(t, site.Warehouse.Slips("slips", "1"))
	site.MustRun("resume", "hoa-my")
	site.AwaitState("1", "done")
	site.RequireOnce(1, 2)
	require.Regexp(t, `(?s)resumed the whole shop.*SIGHUP.*paused the whole shop.*started`, site.MustRun("history"))

	site.MustRun("user", "add", "lan", "--role", "viewer", "--shops", "hoa-my")
	site.Configure("shops: {hoa-my: null}")
	require.Regexp(t, `(?s)removed +shops.hoa-my.*no shop left: lan`, site.MustRun("reload"))
}

func TestAShopIsNotRemovedWithEventsThatHaveNoRunYet(t *testing.T) {
	t.Parallel()
	site := rig.New(t, twoClients)
	site.Serve("receiver", "classifier", "console").Stop()
	site.Serve("receiver", "console")
	site.SendOrders("hoa-my", 1, 1)
	site.Configure("shops: {hoa-my: null}")
	requireRefusal(t, site, "hoa-my is removed, but has events", "reload")
	site.Configure("shops: {tra-viet: null}")
	site.MustRun("reload")
}
