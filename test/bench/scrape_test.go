package bench

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// BenchmarkScrape reads /metrics of many shops, each with one finished run.
func BenchmarkScrape(b *testing.B) {
	shops := *shops
	layers := []string{rig.Shop}
	for i := range shops {
		layers = append(layers, fmt.Sprintf(`shops: {shop-%d: {flows: [stock-slip],
      sources: {web: {platform: haravan, secrets: ["${SECRET}"]}},
      destinations: {kho: {type: http, url: "${WAREHOUSE}"}}}}`, i))
	}
	site := rig.New(b, layers...)
	process := site.Serve()
	for i := range shops {
		site.SendOrders(fmt.Sprint("shop-", i), 1, 1)
	}
	site.AwaitRuns("state=done", shops)
	for b.Loop() {
		_, text := rig.MustFetch(b, http.MethodGet, "http://"+process.Admin+"/metrics", "Authorization", "Bearer "+rig.AdminToken)
		require.Contains(b, text, "motlan_state_readable 1")
		b.ReportMetric(float64(len(text))/1024, "KiB/scrape")
	}
}
