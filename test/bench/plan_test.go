package bench

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/test/internal/rig"
)

var plannedEvents = flag.Int("planned-events", 100_000, "how many stored events a plan reads")

// BenchmarkPlan measures a plan under which every run would send another body. The memory is the whole process's.
func BenchmarkPlan(b *testing.B) {
	w := openWarehouse(b)
	m := installMotlan(b, w, rig.New(b), 1)
	send(b, load{orders: *plannedEvents}, m.hook, &w.books)
	m.awaitIdle(*plannedEvents - 1)
	m.stop() // so that the rush's memory is not counted
	m.start()
	m.awaitIdle(*plannedEvents - 1)
	time.Sleep(*sleepRest) // nor that of the start, which checks the whole store
	resting := readUsage(b, m.roots()).pss
	m.site.Configure(strings.Replace(slipFlow, "{order: .id}", "{order: .id, number: .name}", 1), eachShop(1, shopConfig))

	var plan api.Plan
	began := time.Now()
	used := meter(b, m.roots, func() { require.NoError(b, json.Unmarshal([]byte(m.site.MustRun("plan", "--json")), &plan)) })
	took := time.Since(began)
	require.Equal(b, *plannedEvents, plan.Differ)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(took.Seconds(), "s")
	b.ReportMetric(resting, "resting-MiB")
	b.ReportMetric(used.pss, peakPSS)
}
