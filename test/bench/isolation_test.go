package bench

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

var waiting = flag.Int("waiting", 50_000, "how many jobs BenchmarkIsolation leaves waiting")

const (
	// A neighbour's orders come at a steady pace, whatever became of the last one.
	neighbourGap = 50 * time.Millisecond
	neighbour    = `
shops:
  an-nhien:
    sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}
    destinations: {kho: {type: http, url: "${COUNTING_WAREHOUSE}"}}
    flows: [stock-slip]
`
)

// BenchmarkIsolation measures what one shop's backlog costs its neighbour, and the machine.
func BenchmarkIsolation(b *testing.B) {
	b.Run("dead", func(b *testing.B) { isolation(b, (*standin.Warehouse).Refuse) })
	b.Run("hanging", func(b *testing.B) {
		isolation(b, func(w *standin.Warehouse) { w.Follow(standin.Always(rig.Hang)) })
	})
}

func isolation(b *testing.B, breakDown func(*standin.Warehouse)) {
	w, site := openWarehouse(b), rig.New(b)
	site.Timeout, site.Env = patience, append(site.Env, "COUNTING_WAREHOUSE="+w.url)
	site.Configure(rig.Shop, slipFlow, neighbour, watchdogEvery())
	process := site.Serve()
	deliver := func(slug string, l load) span {
		sent := send(b, l, func(int) string { return process.Shop(slug).URL }, &w.books)
		require.Zero(b, sent.retries, "webhooks that were not answered with 200")
		return sent.span
	}
	// latency sends the neighbour's orders for one watchdog period, and returns the p99 from order to slip.
	latency := func() float64 {
		sent := deliver("an-nhien", load{orders: max(int(*every/neighbourGap), 1), gap: neighbourGap})
		rig.Await(b, patience, "the neighbour's slips", func() bool { return !w.owes(sent) })
		t := w.tally(sent)
		require.Zero(b, t.duplicated, "slips too many")
		return milliseconds(t.slipP99)
	}

	deliver("an-nhien", load{orders: 1}) // a cold start would flatter the ratio
	site.AwaitIdle()
	idle := latency()

	breakDown(site.Warehouse)
	backlog := deliver("hoa-my", load{orders: *waiting})
	site.AwaitClassified()
	site.AwaitRuns("shop=hoa-my&key="+orderID(backlog.end-1), 1) // the index has caught up
	loaded := latency()

	_, percent := atRest(b, func() []int { return []int{process.PID} }, *every)
	require.GreaterOrEqual(b, sandbox.Jobs(b.Context(), site.JetStream()), *waiting, "the jobs were waiting all along")

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(idle, "idle-p99-ms")
	b.ReportMetric(loaded, "loaded-p99-ms")
	b.ReportMetric(loaded/idle, "p99-ratio")
	b.ReportMetric(percent, "waiting-%core")
}
