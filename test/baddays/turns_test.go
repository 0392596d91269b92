package baddays_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

func TestASlowRuleHoldsUpNeitherANeighbourNorAStop(t *testing.T) {
	t.Parallel()
	const batches, records = 6, 1000 // each batch takes over a minute
	when := func(rule string) string { return fmt.Sprintf("flows: {rows: {when: %q}}", rule) }
	site := rig.New(t, rig.Shop, `
shops:
  slow:
    sources: {web: {platform: token, secrets: ["${SECRET}"], records: ".rows[]"}}
    destinations: {kho: {type: http, url: "${WAREHOUSE}"}}
    flows: [rows]
flows:
  rows: {on: {source: web}, key: .id, steps: [{name: slip, to: kho, path: /slips, body: {order: .id}}]}
`)
	site.Configure(when("reduce range(300000) as $i (0; . + 1) > 0"))
	process := site.Serve()
	for batch := range batches {
		rows := fmt.Sprintf(`{"rows":[{"id":%d}%s]}`, 2+batch, strings.Repeat(`,{"id":0}`, records))
		status, _, err := rig.Fetch(t.Context(), http.MethodPost, site.Shop("slow").URL, http.Header{"Authorization": {"Bearer " + rig.Secret}}, rows)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status)
	}

	site.SendOrders("hoa-my", 1, 1)
	site.AwaitState("1", "done")
	require.Empty(t, site.Runs("shop=slow"))
	process.Stop()

	site.Configure(when(".id != 0"))
	site.Serve()
	site.RequireOnce(1, 1+batches)
	require.Equal(t, 1+batches, rig.TotalSlips(site.Warehouse), "no batch was read to its end under the slow rule")
	site.RequireInbox(map[string]string{})
}
