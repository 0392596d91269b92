package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// slipFlow is the baseline's work: one write for each order, and a lookup before any retry.
const slipFlow = `
version: 1
flows:
  stock-slip:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - name: slip
        to: kho
        path: /slips
        body: {order: .id}
        lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}
`

// shopConfig has the baseline's timeout, delays and number of workers.
const shopConfig = `
intake: 100000/s
sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}
flows: [stock-slip]
destinations:
  kho:
    type: http
    url: "${COUNTING_WAREHOUSE}"
    timeout: 2s
    settle: 250ms
    retry: {attempts: 7, first: 250ms, factor: 2, max: 5s}
    breaker: {cooldown: 1s, max_cooldown: 2s}
    concurrency: 200
`

func slug(shop int) string { return fmt.Sprint("shop-", shop) }

// eachShop is a layer that gives the same fields to so many shops.
func eachShop(shops int, fields string) string {
	layer := "shops:"
	for i := range shops {
		layer += "\n  " + slug(i) + ":" + strings.ReplaceAll(fields, "\n", "\n    ")
	}
	return layer
}

// motlan is the built binary as one process. Its shops take the orders by turns.
type motlan struct {
	b       *testing.B
	site    *rig.Site
	shops   int
	process atomic.Pointer[rig.Process]
}

func motlanEntrant(name string, shops int, l load) entrant {
	return entrant{name: name, load: l, shops: shops, install: func(b *testing.B, w *warehouse) contender {
		return installMotlan(b, w, rig.New(b), shops)
	}}
}

func installMotlan(b *testing.B, w *warehouse, site *rig.Site, shops int, layers ...string) *motlan {
	site.Timeout, site.Env = patience, append(site.Env, "COUNTING_WAREHOUSE="+w.url)
	site.Configure(slices.Concat([]string{slipFlow, eachShop(shops, shopConfig)}, layers)...)
	m := &motlan{b: b, site: site, shops: shops}
	m.start()
	return m
}

func (m *motlan) hook(number int) string { return m.site.Shop(slug(number % m.shops)).URL }
func (m *motlan) roots() []int           { return []int{m.process.Load().PID} }
func (m *motlan) start()                 { m.process.Store(m.site.Serve()) }
func (m *motlan) kill()                  { m.process.Load().Kill() }
func (m *motlan) stop()                  { m.process.Load().Stop() }

// awaitIdle also waits for the console's index, so that its work is counted with the orders that caused it.
func (m *motlan) awaitIdle(last int) {
	m.site.AwaitIdle()
	query := "shop=" + slug(last%m.shops) + "&key=" + orderID(last)
	m.site.Await("the index", func() bool {
		runs := m.site.Runs(query)
		return len(runs) == 1 && (runs[0].State == "done" || runs[0].State == "dead")
	})
}

func (m *motlan) remove() {
	m.kill()
	require.NoError(m.b, os.RemoveAll(filepath.Join(m.site.Dir, "data")))
}
