package faults_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestAFlowThatTakesNoEventRaisesAnAlert(t *testing.T) {
	t.Parallel()
	const step = "key: .id, steps: [{name: slip, to: kho, path: /others, body: {order: .id}}]"
	site := rig.New(t, rig.Shop, `
watchdog: {every: 100ms}
shops: {hoa-my: {sources: {web: {silence: 1s}}, flows: [stock-slip, all-orders]}}
flows:
  all-orders: {on: {source: web, events: [orders/create]}, `+step+`}`)
	sent := 0
	sendUntil := func(state string, notices int) {
		site.Await("the alert to be "+state, func() bool {
			sent++
			site.Send(orderWith(sent, `"financial_status":"paid"`))
			site.AwaitClassified()
			heard := 0
			for _, notice := range site.Channel.Notices("ignored") {
				if notice.State == state && notice.To == "it" {
					heard++
				}
			}
			return heard == notices
		})
	}
	const misspelled, correct = `when: .financial_staus == "paid"`, `when: .financial_status == "paid"`
	site.Configure(slipFlow(misspelled))
	site.Serve()
	site.Send(rig.Cancelled(standin.NewOrder(9000))) // its closed run is no start
	sendUntil("firing", 1)
	require.Empty(t, site.Warehouse.Slips("slips", ""))

	const refunds = `
shops: {hoa-my: {flows: [stock-slip, all-orders, refunds]}}
flows: {refunds: {on: {source: web, events: [refunds/create]}, rare: true, ` + step + `}}`
	reloadWith(t, site, refunds, slipFlow(correct))
	sendUntil("resolved", 1)
	site.RequireOnce(sent, sent)

	reloadWith(t, site, refunds, slipFlow(misspelled)) // the runs from before an edit do not count
	sendUntil("firing", 2)
	for _, notice := range site.Channel.Notices("ignored") {
		require.Contains(t, notice.Message, "Flow stock-slip")
	}
}
