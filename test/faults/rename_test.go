package faults_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func reloadWith(t *testing.T, site *rig.Site, layers ...string) {
	t.Helper()
	site.Configure(layers...)
	site.MustRun("reload")
}

// onlyShop is a layer in which hoa-my has given way to a shop with this name, and these fields besides.
func onlyShop(name, fields string) string {
	return `shops: {hoa-my: null, ` + name + `: {sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}, ` +
		`destinations: {kho: {type: http, url: "${WAREHOUSE}"}}, flows: [stock-slip], ` + fields + `}}`
}

func TestARenamedShopKeepsTheKeysThatHaveItsName(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, slipFlow(`key: '"\($shop)-\(.id)"'`))
	site.Serve()
	site.SendOrders("hoa-my", 1, 1)
	site.RequireOnce(1, 1)
	reloadWith(t, site, onlyShop("second", "renamed_from: hoa-my"))
	storeAsSent(t, site, 2, "second-2", nil)
	reloadWith(t, site, onlyShop("third", "renamed_from: hoa-my"))
	for id := 1; id <= 2; id++ {
		_, err := site.Deliver("third", orderWith(id, `"resent":true`))
		require.NoError(t, err)
	}
	site.AwaitIdle()
	require.Equal(t, 1, rig.TotalSlips(site.Warehouse))
}

func TestAChangeThatWouldForgetWritesNeedsForce(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, slipFlow(`key: '[$vars.till, .id, (0 | strflocaltime("%F"))]'`), `
shops: {hoa-my: {vars: {till: A, note: a}, sources: {pos: {platform: token, secrets: [pos-secret]}}}}
flows:
  picking: {on: {source: web, events: [orders/create]}, key: .id, steps: [{name: slip, to: kho, path: /slips, body: {order: .id}}]}`)
	site.Serve()
	site.SendOrders("hoa-my", 1, 1)
	for name, layer := range map[string]string{
		"vars":   "shops: {hoa-my: {vars: {till: B}}}",
		"zone":   "shops: {hoa-my: {timezone: America/Lima}}",
		"flow":   "shops: {hoa-my: {flows: [picking]}}",
		"source": slipFlow("on: {source: pos}"),
	} {
		site.Configure(layer)
		out, err := site.Motlan("check")
		require.NoError(t, err, out)
		require.Contains(t, out, "warning: a start or a reload will refuse this", name)
		out, err = site.Motlan("reload")
		require.Error(t, err, name)
		require.Contains(t, out, "--force", name)
		site.Send(orderWith(1, `"after":"`+name+`"`))
	}
	reloadWith(t, site, "shops: {hoa-my: {vars: {note: b}}}")
	site.RequireOnce(1, 1)

	site.Configure("shops: {hoa-my: {flows: [picking]}}")
	site.MustRun("reload", "--force")
}

func TestARemovedShopsNameIsOnlyForItsReturn(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	site.Serve()
	site.SendOrders("hoa-my", 1, 1)
	site.AwaitState("1", "done")
	reloadWith(t, site, "shops: {hoa-my: null}")

	site.Configure()
	for _, command := range [][]string{{"reload"}, {"reload", "--force"}} {
		out, err := site.Motlan(command...)
		require.Error(t, err, out)
		require.Contains(t, out, "`returning: true`")
	}
	reloadWith(t, site, "shops: {hoa-my: {returning: true}}")
	site.Send(orderWith(1, `"resent":true`))
	site.RequireOnce(1, 1)
}

func TestAPausedDestinationStaysPausedUnderANewName(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	process := site.Serve()
	site.Post("/shops/hoa-my/destinations/kho/pause", `{"note":"stocktaking"}`)
	renamed := []string{
		`shops: {hoa-my: {destinations: {kho: null, depot: {type: http, url: "${WAREHOUSE}"}}}}`,
		slipFlow("steps: [{name: slip, to: depot, path: /slips, body: {order: .id}}]"),
	}
	reloadWith(t, site, renamed...)
	site.Send(standin.NewOrder(1).Created())
	site.AwaitRuns("key=1", 1)
	require.Contains(t, site.Get("/status"), "stocktaking")
	require.Zero(t, rig.TotalSlips(site.Warehouse))

	site.Post("/shops/hoa-my/destinations/depot/resume", "{}")
	site.RequireOnce(1, 1)
	process.Stop()
	site.Serve()
	site.Send(standin.NewOrder(2).Created())
	site.RequireOnce(1, 2)
}
