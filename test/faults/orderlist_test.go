package faults_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// datedOrder is a Haravan order with more fields, if given. A zero time leaves its creation time out.
func datedOrder(id int, created time.Time, fields ...string) string {
	if !created.IsZero() {
		fields = append(fields, fmt.Sprintf(`"created_at":%q`, created.UTC().Format(time.RFC3339Nano)))
	}
	return "{" + strings.Join(append(fields, fmt.Sprintf(`"id":%d,"name":"#%d"`, id, id)), ",") + "}"
}

func hookOf(topic, order string) standin.Webhook {
	return standin.Webhook{Topic: topic, Body: []byte(order)}
}

// An orderList stands in for Haravan's list of orders. It ignores the window that it is asked for.
type orderList struct {
	URL string

	mu    sync.Mutex
	reply string
}

func openOrderList(t *testing.T) *orderList {
	l := &orderList{}
	l.holds()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if r.FormValue("page") == "1" {
			fmt.Fprint(w, l.reply)
		} else {
			fmt.Fprint(w, `{"orders":[]}`)
		}
	}))
	t.Cleanup(server.Close)
	l.URL = server.URL
	return l
}

func (l *orderList) holds(orders ...string) {
	l.answers(`{"orders":[` + strings.Join(orders, ",") + `]}`)
}

func (l *orderList) answers(reply string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reply = reply
}

// layer gives hoa-my's source the list.
func (l *orderList) layer() string {
	return fmt.Sprintf(`shops: {hoa-my: {sources: {web: {api: {token: list-token, url: %q}}}}}`, l.URL)
}

type reconciliation struct {
	Complete bool
	Reason   string
	Missing  []string
	To       time.Time
}

func reconcileNow(t *testing.T, site *rig.Site) (report reconciliation) {
	require.NoError(t, json.Unmarshal([]byte(site.Post("/shops/hoa-my/flows/stock-slip/reconcile", "{}")), &report))
	return report
}

// reconcileUntil reconciles until the window has reached a time, as `grace` keeps it a little behind.
func reconcileUntil(t *testing.T, site *rig.Site, until time.Time) (report reconciliation) {
	var missing []string
	site.Await("the window to reach the orders", func() bool {
		report = reconcileNow(t, site)
		missing = append(missing, report.Missing...)
		return report.To.After(until)
	})
	report.Missing = slices.Compact(slices.Sorted(slices.Values(missing)))
	return report
}

// restoreAfterLoss loses the installation's data, and restores the file motlan.backup.
func restoreAfterLoss(site *rig.Site, old *rig.Process) {
	old.Kill()
	site.LoseData()
	site.MustRun("restore", "motlan.backup")
}

// requireBook demands so many writes of each order in one of the warehouse's books.
func requireBook(t *testing.T, site *rig.Site, book string, want map[int]int) {
	t.Helper()
	site.AwaitIdle()
	got := map[int]int{}
	for id := range want {
		got[id] = len(site.Warehouse.Slips(book, fmt.Sprint(id)))
	}
	require.Equal(t, want, got, "writes in %s, by order", book)
}
