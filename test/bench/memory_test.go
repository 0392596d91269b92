package bench

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

var (
	times    = flag.Float64("times", 1, "multiplies how much BenchmarkMemory sends")
	onlyRuns = flag.Int("only-runs", 0, "judges its batches once this many runs are stored, while the rest still wait")
)

const (
	// The bounds of docs/limits.md.
	backlogBound, boundPerRun = 512 * mebibyte, 500
	linesBound                = 256 * mebibyte
	// The kernel's cap also counts what is mapped and not resident: threads' stacks, and pages that were given back.
	mappedUnused = 256 * mebibyte

	batchRecords = 5000
	largeOrder   = 1_900_000
	cartLines    = 1000
)

func scaled(n int) int { return int(math.Ceil(*times * float64(n))) }

// BenchmarkMemory gives one process more than it may hold at once, under a cap that the kernel enforces.
func BenchmarkMemory(b *testing.B) {
	b.Run("batches", func(b *testing.B) { measureBatches(b, false) })
	b.Run("batches-paused", func(b *testing.B) { measureBatches(b, true) })
	b.Run("large-orders", measureLargeOrders)
	b.Run("cart-in-writes", func(b *testing.B) { measureCarts(b, "item_key: $item.sku") })
	b.Run("cart-in-reads", func(b *testing.B) { measureCarts(b, "read_only: true") })
}

// A capped is a process that the kernel refuses memory some way past its bound.
type capped struct {
	*rig.Process
	b     *testing.B
	site  *rig.Site
	bound int
}

func serveCapped(b *testing.B, site *rig.Site, bound int) capped {
	exitOnFailure(b)
	process := site.Serve()
	out, err := exec.Command("prlimit", fmt.Sprint("--pid=", process.PID), fmt.Sprint("--data=", bound+mappedUnused)).CombinedOutput()
	require.NoError(b, err, "%s", out)
	return capped{process, b, site, bound}
}

func (c capped) await(what string, holds func() bool) {
	c.site.Await(what, func() bool { return c.Ended() || holds() })
	require.False(c.b, c.Ended(), "the process ended under its cap")
}

// judge compares the most that has been resident since the process began with its bound.
func (c capped) judge() {
	process, err := procfs.NewProc(c.PID)
	require.NoError(c.b, err)
	status, err := process.NewStatus()
	require.NoError(c.b, err)
	peak, bound := float64(status.VmHWM)/mebibyte, float64(c.bound)/mebibyte
	c.b.ReportMetric(0, "ns/op")
	c.b.ReportMetric(peak, "peak-RSS-MiB")
	c.b.ReportMetric(bound, "bound-MiB")
	assert.Less(c.b, peak, bound, "the peak, in MiB")
}

// memorySite has one shop, which takes a list as a batch and writes to url.
func memorySite(b *testing.B, url string, layers ...string) *rig.Site {
	site := rig.New(b)
	site.Timeout, site.Env = 48*time.Hour, append(site.Env, "COUNTING_WAREHOUSE="+url)
	site.Configure(append([]string{slipFlow, eachShop(1, shopConfig), `
shops: {shop-0: {sources: {web: {platform: token, query: token}}, destinations: {kho: {timeout: 30s}}}}
flows: {stock-slip: {on: {events: null}}}`}, layers...)...)
	return site
}

func deliver(b *testing.B, site *rig.Site, body string) {
	shop := site.Shop(slug(0))
	shop.URL += "?token=" + rig.Secret
	site.Await("a 200", func() bool {
		receipt, err := shop.Send(b.Context(), standin.Webhook{Body: []byte(body)})
		require.NoError(b, err)
		require.Contains(b, []int{http.StatusOK, http.StatusServiceUnavailable}, receipt.Status)
		return receipt.Status == http.StatusOK
	})
}

// enter puts n orders in the books, and returns their ids.
func enter(w *warehouse, n int) (ids []string) {
	orders := w.add(make([]entry, n))
	for number := orders.first; number < orders.end; number++ {
		w.accept(number, time.Now())
		ids = append(ids, orderID(number))
	}
	return ids
}

// awaitSlips waits for every order's slip. It asks seldom, since asking passes over all the orders.
func (c capped) awaitSlips(w *warehouse) {
	c.await("every slip", func() bool { return w.silence() > time.Second && !w.owes(w.all()) })
	c.site.AwaitIdle()
	assertOnce(c.b, w)
}

// measureBatches sends many small records. With a pause, all of them wait before the first is written.
func measureBatches(b *testing.B, paused bool) {
	w, batches := openWarehouse(b), scaled(300)
	site := memorySite(b, w.url, "watchdog: {every: 20s}")
	process := serveCapped(b, site, backlogBound+boundPerRun*cmp.Or(*onlyRuns, batches*batchRecords))
	if paused {
		site.MustRun("pause", slug(0), "kho")
	}
	for range batches {
		deliver(b, site, `[{"id":`+strings.Join(enter(w, batchRecords), `},{"id":`)+`}]`)
	}
	js := site.JetStream()
	if *onlyRuns > 0 {
		process.await("the runs", func() bool {
			ledger, err := js.Stream(b.Context(), bus.Runs.Stream())
			return err == nil && ledger.CachedInfo().State.Msgs >= uint64(*onlyRuns)
		})
		assert.Zero(b, w.tally(w.all()).duplicated, "slips too many")
		process.judge()
		process.Kill()
		return
	}
	if paused {
		process.await("every record", func() bool { return sandbox.Classified(b.Context(), js) })
		site.MustRun("resume", slug(0), "kho")
	}
	process.awaitSlips(w)
	process.judge()
}

// measureLargeOrders starts a process for which many large orders are waiting. Their lines are short, as those take
// the most memory once they are decoded.
func measureLargeOrders(b *testing.B) {
	w, orders := openWarehouse(b), scaled(300)
	site := memorySite(b, w.url)
	receiver, lines := site.Serve("receiver"), cart(largeOrder/len(cart(1)))
	for _, id := range enter(w, orders) {
		deliver(b, site, `{"id":`+id+`,"lines":[`+lines+`{}]}`)
	}
	receiver.Stop()
	process := serveCapped(b, site, backlogBound+boundPerRun*orders)
	process.awaitSlips(w)
	process.judge()
}

// cart is so many lines of equal length, each with a comma after it.
func cart(lines int) string {
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, `{"sku":"SON-%06d","title":"Son dưỡng môi màu đỏ cam","quantity":1,"price":"150000"},`, i)
	}
	return text.String()
}

// measureCarts makes a call for each line of some long orders, and every call carries all of its order's lines.
func measureCarts(b *testing.B, kind string) {
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		calls.Add(1)
		answer(reply, http.StatusOK, "{}")
	}))
	b.Cleanup(server.Close)
	site := memorySite(b, server.URL, `
flows:
  stock-slip:
    steps:
      - {name: lines, to: kho, path: /lines, each: ".lines[]", body: {sku: $item.sku, cart: .lines}, `+kind+`}`)
	process, orders := serveCapped(b, site, linesBound), scaled(8)
	for id := range orders {
		deliver(b, site, fmt.Sprintf(`{"id":%d,"lines":[%s]}`, id, strings.TrimSuffix(cart(cartLines), ",")))
	}
	process.await("every call", func() bool { return calls.Load() >= int64(orders*cartLines) })
	site.AwaitIdle()
	assert.EqualValues(b, orders*cartLines, calls.Load())
	process.judge()
}
