package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/motlan/motlan/test/internal/rig"
)

const (
	secondDestination = `
destinations: {ke-toan: {type: http, url: "${COUNTING_WAREHOUSE}"}}
`
	secondStep = `
flows:
  stock-slip:
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
      - {name: invoice, to: ke-toan, path: /invoices, body: {order: .id}}
`
)

func watchdogEvery() string { return fmt.Sprintf("watchdog: {every: %dms}", every.Milliseconds()) }

// BenchmarkIdle measures an installation at rest, once each of its destinations has been used.
func BenchmarkIdle(b *testing.B) {
	b.Run("one", func(b *testing.B) { idle(b, 1) })
	b.Run("many", func(b *testing.B) { idle(b, *shops) })
}

func idle(b *testing.B, shops int) {
	w := openWarehouse(b)
	m := installMotlan(b, w, rig.New(b), shops, eachShop(shops, secondDestination), secondStep, watchdogEvery())
	finish(b, m, w, send(b, load{orders: shops, connections: 8}, m.hook, &w.books).span)
	assertOnce(b, w)

	time.Sleep(*every / 4) // the server drops its caches after 10 s
	pss, percent := atRest(b, m.roots, *every)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(shops), "shops")
	b.ReportMetric(pss, peakPSS)
	b.ReportMetric(percent, "%core")
}
