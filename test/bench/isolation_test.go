package bench

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var listening = flag.Duration("listening", 4*time.Second, "for how long BenchmarkIsolation measures the quiet shop, idle and under noise")

const (
	// The quiet shop's orders come at a steady pace, whatever became of the last one.
	quietGap  = 25 * time.Millisecond
	quietShop = `
version: 1
channels:
  it: {type: webhook, url: "${CHANNEL}/it"}
watchdog: {notify: [it]}
shops:
  quiet:
    sources:
      web: {platform: haravan, secrets: ["${SECRET}"]}
      script: {platform: token, secrets: ["${SECRET}"]}
    destinations: {kho: {type: http, url: "${COUNTING_WAREHOUSE}"}}
    flows: [stock-slip, invoice]
flows:
  invoice:
    on: {source: script}
    key: .id
    rules: [{check: .id > 0, message: no id}]
    steps: [{name: invoice, to: kho, path: /invoices}]
`
)

// A street is one process with a quiet shop and noisy ones.
type street struct {
	*testing.B
	site      *rig.Site
	process   *rig.Process
	warehouse *warehouse
}

// BenchmarkIsolation measures what each kind of noisy shop costs its neighbour.
func BenchmarkIsolation(b *testing.B) {
	for _, n := range noises() {
		b.Run(n.name, func(b *testing.B) { isolation(b, n) })
	}
}

func isolation(b *testing.B, n noise) {
	s := &street{B: b, site: rig.New(b), warehouse: openWarehouse(b)}
	s.site.Timeout, s.site.Env = patience, append(s.site.Env, "COUNTING_WAREHOUSE="+s.warehouse.url)
	s.site.Configure(append([]string{slipFlow, quietShop, noiseFlow, eachShop(max(n.shops, 1), noisyShop)}, n.layers...)...)
	s.process = s.site.Serve()
	defer s.process.Kill() // what the noise has left is of no interest

	gap := cmp.Or(n.gap, quietGap)
	steady := load{orders: max(int(*listening/gap), 1), gap: gap}
	s.quietP99(load{orders: 1, gap: gap}) // a cold start would flatter the ratio
	idle := s.quietP99(steady)
	lasts := n.start(s)
	loaded := s.quietP99(steady)
	require.True(b, lasts(), "the noise ended before the measurement did")

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(idle, "idle-p99-ms")
	b.ReportMetric(loaded, "loaded-p99-ms")
	b.ReportMetric(loaded/idle, "p99-ratio")
	require.Less(b, loaded, 1000.0, "the quiet shop's p99 in ms, which was %.1f when idle", idle)
}

// quietP99 sends the quiet shop's orders, and returns the p99 from webhook to slip in milliseconds.
func (s *street) quietP99(orders load) float64 {
	w := s.warehouse
	sent := send(s.B, orders, func(int) string { return s.process.Shop("quiet").URL }, &w.books)
	require.Zero(s, sent.retries, "webhooks that were not answered with 200")
	rig.Await(s.B, patience, "the quiet shop's slips", func() bool { return !w.owes(sent.span) })
	t := w.tally(sent.span)
	require.Zero(s, t.duplicated, "slips too many")
	return milliseconds(t.slipP99)
}

// post sends a body to a token source, such as "quiet/script". A status of 0 means no answer.
func (s *street) post(source, body string) (status int, reply string) {
	url := fmt.Sprintf("http://%s/hooks/%s", s.process.Hooks, source)
	status, reply, _ = rig.Fetch(s.Context(), http.MethodPost, url, http.Header{"Authorization": {"Bearer " + rig.Secret}}, body)
	return status, reply
}

func (s *street) mustPost(source, body string) (reply string) {
	status, reply := s.post(source, body)
	require.Equal(s, http.StatusOK, status, reply)
	return reply
}

// timed reports how long one more thing takes the quiet shop.
func (s *street) timed(unit string, do func()) {
	began := time.Now()
	do()
	s.ReportMetric(milliseconds(time.Since(began)), unit)
}
