package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// BenchmarkRestart kills the process while a writer has every slot of a destination, and more orders wait.
// It times the next start, under the default timeout and ack wait.
func BenchmarkRestart(b *testing.B) {
	const inDoubt, orders = 8, 100
	site := rig.New(b, rig.Shop)
	slips := func(n int) func() bool { return func() bool { return rig.TotalSlips(site.Warehouse) >= n } }
	site.Warehouse.Follow(standin.Always(standin.Commit(rig.Hang)))
	process := site.Serve()
	site.SendOrders("hoa-my", 1, orders)
	site.Await("the calls in flight", slips(inDoubt))
	process.Kill()

	site.Warehouse.Follow(nil)
	began := time.Now()
	site.Start()
	site.Await("the first slip", slips(inDoubt+1))
	first := time.Since(began)
	site.Await("the last slip", slips(orders))
	last := time.Since(began)
	lost, duplicated := rig.WrongCounts(site.Warehouse, 1, orders)
	require.Empty(b, append(lost, duplicated...))

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(milliseconds(first), "first-slip-ms")
	b.ReportMetric(milliseconds(last), "last-slip-ms")
}
