package bench

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

var waiting = flag.Int("waiting", 50_000, "how many jobs BenchmarkIdleBacklog leaves waiting")

// BenchmarkIdleBacklog measures what it costs the machine that jobs wait for a broken destination.
func BenchmarkIdleBacklog(b *testing.B) {
	b.Run("dead", func(b *testing.B) { idleBacklog(b, (*standin.Warehouse).Refuse) })
	b.Run("hanging", func(b *testing.B) {
		idleBacklog(b, func(w *standin.Warehouse) { w.Follow(standin.Always(rig.Hang)) })
	})
}

func idleBacklog(b *testing.B, breakDown func(*standin.Warehouse)) {
	w, site := openWarehouse(b), rig.New(b)
	site.Timeout = patience
	site.Configure(rig.Shop, slipFlow, watchdogEvery())
	process := site.Serve()

	breakDown(site.Warehouse)
	backlog := send(b, load{orders: *waiting}, func(int) string { return process.Shop("hoa-my").URL }, &w.books)
	site.AwaitClassified()
	site.AwaitRuns("shop=hoa-my&key="+orderID(backlog.end-1), 1) // the index has caught up

	_, percent := atRest(b, func() []int { return []int{process.PID} }, *every)
	require.GreaterOrEqual(b, sandbox.Jobs(b.Context(), site.JetStream()), *waiting, "the jobs were waiting all along")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percent, "waiting-%core")
}
