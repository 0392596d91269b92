package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const reconcileRoute = "/shops/hoa-my/flows/stock-slip/reconcile"

// reconciling is a layer for a site with an orderBook, whose daily reconciliation is at a given time.
func reconciling(at time.Time) string {
	return `
shops:
  hoa-my:
    timezone: UTC
    sources: {web: {api: {token: order-book-token, url: "${ORDER_BOOK}"}}}
    destinations: {report: {type: http, url: "${ORDER_BOOK}"}}
flows:
  stock-slip:
    reconcile:
      at: "` + at.UTC().Format("15:04") + `"
      grace: 50ms
      target: {to: report, path: /slips, items: .slips, key: .order}
`
}

// An orderBook stands in for Haravan's list of orders, and for the warehouse's list of slips as staff have left it.
type orderBook struct {
	mu     sync.Mutex
	orders []string
	edit   func([]standin.Slip) []standin.Slip
}

func openOrderBook(t *testing.T, site *rig.Site) *orderBook {
	book := &orderBook{edit: slices.Clone[[]standin.Slip]}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		book.mu.Lock()
		defer book.mu.Unlock()
		if r.URL.Path == "/slips" {
			_ = json.NewEncoder(w).Encode(map[string][]standin.Slip{"slips": book.edit(site.Warehouse.Slips("slips", ""))})
			return
		}
		page, _ := strconv.Atoi(r.FormValue("page"))
		n := len(book.orders)
		fmt.Fprintf(w, `{"orders":[%s]}`, strings.Join(book.orders[min(50*page-50, n):min(50*page, n)], ","))
	}))
	t.Cleanup(server.Close)
	site.Env = append(site.Env, "ORDER_BOOK="+server.URL)
	return book
}

func (b *orderBook) place(first, last int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id := first; id <= last; id++ {
		b.orders = append(b.orders, fmt.Sprintf(`{"id":%d,"name":"#%[1]d","created_at":%q}`, id, time.Now().Format(time.RFC3339Nano)))
	}
}

func (b *orderBook) tamper(edit func([]standin.Slip) []standin.Slip) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.edit = edit
}

type reconciliation struct {
	Missing    []string `json:"missing"`
	Absent     []string `json:"absent"`
	Duplicated []string `json:"duplicated"`
	Checked    int      `json:"checked"`
	Complete   bool     `json:"complete"`
}

// reconcileNow reconciles until all that has happened so far is older than the grace.
func reconcileNow(t *testing.T, site *rig.Site) reconciliation {
	asked := time.Now()
	var report struct {
		reconciliation
		To time.Time `json:"to"`
	}
	site.Await("the grace to pass", func() bool {
		require.NoError(t, json.Unmarshal([]byte(site.Post(reconcileRoute, "")), &report))
		return report.To.After(asked)
	})
	return report.reconciliation
}

func TestReconciliationNamesExactlyWhatDiffers(t *testing.T) {
	site := alone(t, reconciling(time.Now().Add(-time.Hour)))
	book := openOrderBook(t, site)
	site.Serve()
	require.JSONEq(t, `{"reports":[]}`, site.Get(reconcileRoute))
	site.SendOrders("hoa-my", 1, 127)
	book.place(1, 130)
	site.RequireOnce(1, 127)
	book.tamper(func(slips []standin.Slip) []standin.Slip {
		slips = slices.DeleteFunc(slips, func(s standin.Slip) bool { return s.Order == "7" })
		return append(slips, standin.Slip{ID: "by-hand", Order: "64"})
	})

	want := reconciliation{[]string{"128", "129", "130"}, []string{"7"}, []string{"64"}, 130, true}
	require.Equal(t, want, reconcileNow(t, site))
	require.Equal(t, want, reconcileNow(t, site))
	site.AwaitRuns("state=dead&class=missed", 3)
	site.Await("the alert", func() bool { return site.Channel.Received("reconcile", "128, 129, 130") })
	out, err := site.Motlan("reconcile", "hoa-my", "stock-slip")
	require.NoError(t, err, out)
	require.Contains(t, out, "128, 129, 130")
	require.Equal(t, 127, rig.TotalSlips(site.Warehouse))

	site.Post("/runs/"+site.AwaitState("128", "dead").ID+"/replay", note)
	site.Send(standin.NewOrder(129).Created())
	site.Post("/runs/"+site.AwaitState("130", "dead").ID+"/replay", note)
	site.Send(standin.NewOrder(130).Created())
	site.RequireOnce(1, 130)

	book.tamper(slices.Clone)
	require.Equal(t, reconciliation{[]string{}, []string{}, []string{}, 130, true}, reconcileNow(t, site))
	site.Await("the alert to clear", func() bool {
		notices := site.Channel.Notices("reconcile")
		return notices[len(notices)-1].State == "resolved"
	})
	out = site.MustRun("reconcile", "hoa-my", "stock-slip", "--history")
	require.Contains(t, out, "not clean")

	require.Equal(t, http.StatusNotFound, site.Call("POST", "/shops/hoa-my/flows/slip/reconcile", "").Status)
}

func TestRetentionOfSecondsTakesOnlyFinishedWork(t *testing.T) {
	site := alone(t, reconciling(time.Now().Add(-time.Hour)), secondShop, `
retention: {events: 1s, runs: 2s}
shops:
  hoa-my: {destinations: {kho: {retry: {first: 1h, max: 1h}}}}
  an-nhien:
    sources: {web: {api: {token: order-book-token, url: "${ORDER_BOOK}"}}}
    destinations: {report: {type: http, url: "${ORDER_BOOK}"}}
`)
	book, second := openOrderBook(t, site), site.AddWarehouse("SECOND_WAREHOUSE")
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		return map[string]standin.Fault{"2": refusal, "3": standin.Reject(http.StatusServiceUnavailable, "busy")}[r.Order]
	})
	site.Serve()
	site.Post("/shops/an-nhien/destinations/kho/pause", note)
	book.place(1, 3)
	site.SendOrders("an-nhien", 4, 4)
	site.SendOrders("hoa-my", 2, 3)
	dead, waiting := site.AwaitState("2", "dead"), site.AwaitState("3", "waiting")
	site.Send(order.Created()) // last, so that the others are older than a run that has gone
	site.Await("the slip", func() bool { return rig.TotalSlips(site.Warehouse) == 1 })

	site.AwaitRuns("key=1", 0)
	site.Await("the streams to be trimmed", func() bool { return stored(t, site, "EVENTS")+stored(t, site, "DEAD_LETTERS") == 0 })
	require.Len(t, site.Runs(""), 3)
	require.EqualValues(t, 3, stored(t, site, "KV_RUNS"))
	require.Empty(t, reconcileNow(t, site).Missing)

	site.Warehouse.Follow(nil)
	site.Post("/runs/"+dead.ID+"/replay", note)
	site.Post("/runs/"+waiting.ID+"/replay", note)
	site.Post("/shops/an-nhien/destinations/kho/resume", note)
	// Never idle: the job that "try now" replaced waits out its hour.
	site.Await("the slips", func() bool { return rig.TotalSlips(site.Warehouse) >= 3 && rig.TotalSlips(second) >= 1 })
	site.AwaitRuns("", 0)
	lost, duplicated := rig.WrongCounts(site.Warehouse, 1, 3)
	require.Empty(t, slices.Concat(lost, duplicated))
	require.Len(t, second.Slips("slips", "4"), 1)
}

func stored(t *testing.T, site *rig.Site, name string) uint64 {
	stream, err := site.JetStream().Stream(t.Context(), name)
	require.NoError(t, err)
	return stream.CachedInfo().State.Msgs
}

func TestIntakeResumesOnceAFullStoreIsTrimmed(t *testing.T) {
	const small = "nats: {max_storage: 2MiB}"
	site := alone(t, small)
	site.Serve()
	large := func(id int) standin.Webhook {
		o := standin.NewOrder(int64(id))
		o.Note = strings.Repeat("x", 100<<10)
		return o.Created()
	}
	accepted := 0
	site.Await("the store to be full of finished work", func() bool {
		site.AwaitIdle()
		receipt, err := site.Shop("hoa-my").Send(t.Context(), large(accepted+1))
		require.NoError(t, err)
		if receipt.Status == http.StatusOK {
			accepted++
		}
		return receipt.Status == http.StatusServiceUnavailable && accepted >= 16
	})

	site.Configure("retention: {events: 1s}")
	site.Post("/reload", "")
	site.Send(large(accepted + 1))
	site.RequireOnce(1, accepted+1)
}
