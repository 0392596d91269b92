package faults_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const backfilled = `flows: {stock-slip: {reconcile: {grace: 50ms, backfill: true}}}`

// serveEnrolled starts a site whose flow has first started, so that orders placed from now on are compared.
func serveEnrolled(t *testing.T, site *rig.Site) *rig.Process {
	process := site.Serve()
	reconcileNow(t, site)
	return process
}

func TestBackfillReadsTheTargetFirst(t *testing.T) {
	t.Parallel()
	list := openOrderList(t)
	site := rig.New(t, rig.Shop, list.layer(), backfilled,
		`flows: {stock-slip: {reconcile: {target: {to: kho, path: /slips, items: .slips, key: .order}}}}`)
	serveEnrolled(t, site)
	byHand, err := http.Post(site.Warehouse.URL+"/slips?order=1", "", nil) //nolint:noctx // on loopback
	require.NoError(t, err)
	require.NoError(t, byHand.Body.Close())
	placed := time.Now()
	list.holds(datedOrder(1, placed), datedOrder(2, placed))

	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		return map[bool]standin.Fault{false: standin.Status(http.StatusBadRequest)}[r.Writes()]
	})
	require.False(t, reconcileUntil(t, site, placed).Complete)
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 0})

	site.Warehouse.Follow(nil)
	require.True(t, reconcileNow(t, site).Complete)
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 1})
	require.Contains(t, site.AwaitState("1", "dead").Reason, "the target lists it already")

	site.Send(hookOf("orders/create", datedOrder(1, placed))) // its webhook comes late
	requireBook(t, site, "slips", map[int]int{1: 1})
}

func TestBackfillDoesNotWriteAnOrderFromARestoresGapAgain(t *testing.T) {
	t.Parallel()
	list := openOrderList(t)
	site := rig.New(t, rig.Shop, list.layer(), backfilled, rig.Kho("timeout: 1s, settle: 100ms"))
	old := serveEnrolled(t, site)
	site.MustRun("backup", "motlan.backup")
	gap := datedOrder(1, time.Now())
	site.Send(hookOf("orders/create", gap))
	site.AwaitIdle()
	restoreAfterLoss(site, old)

	site.Serve()
	site.MustRun("resume", "hoa-my", "kho")
	placed := time.Now()
	list.holds(gap, datedOrder(2, placed))
	reconcileUntil(t, site, placed)
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 1})
	require.Equal(t, "unknown", site.AwaitState("1", "dead").Class)
}

func TestAFlowOnPaidOrdersMissesNoUnpaidOrder(t *testing.T) {
	t.Parallel()
	list := openOrderList(t)
	site := rig.New(t, rig.Shop, list.layer(), backfilled, `flows: {stock-slip: {on: {events: [orders/paid]}}}`)
	serveEnrolled(t, site)
	placed := time.Now()
	list.holds(datedOrder(1, placed, `"financial_status":"pending"`), datedOrder(2, placed, `"financial_status":"paid"`))
	report := reconcileUntil(t, site, placed)
	requireBook(t, site, "slips", map[int]int{1: 0, 2: 1})
	require.True(t, report.Complete, report.Reason)
	require.Equal(t, []string{"2"}, report.Missing)

	const onRefund = `flows: {stock-slip: {on: {events: [refunds/create]}}}`
	site.Configure(onRefund)
	out, err := site.Motlan("check")
	require.Error(t, err)
	require.Contains(t, out, "give the flow a `when`")
	site.Configure(onRefund, `flows: {stock-slip: {when: '.refunds | length > 0'}}`)
	site.MustRun("check")
}

func TestReconciliationGoesBackToTheLastCompleteOne(t *testing.T) {
	t.Parallel()
	list := openOrderList(t)
	site := rig.New(t, rig.Shop, list.layer(), backfilled, `flows: {stock-slip: {reconcile: {lookback: 1s}}}`)
	serveEnrolled(t, site)
	placed := time.Now()
	list.answers(`{}`)
	site.Await("the order to be older than lookback", func() bool { return time.Since(placed) > 2*time.Second })
	require.False(t, reconcileNow(t, site).Complete)

	list.holds(datedOrder(1, placed))
	require.True(t, reconcileNow(t, site).Complete)
	requireBook(t, site, "slips", map[int]int{1: 1})
}

func TestAListThatComplainsIsNoEmptyList(t *testing.T) {
	t.Parallel()
	list := openOrderList(t)
	site := rig.New(t, rig.Shop, list.layer(), backfilled)
	site.Serve()
	list.answers(`{"success":false,"orders":[]}`)
	require.False(t, reconcileNow(t, site).Complete)
	list.answers(`{"success":true,"errors":[],"orders":[]}`)
	require.True(t, reconcileNow(t, site).Complete)
}

func TestShopifysTokenIsObtainedAndRenewed(t *testing.T) {
	t.Parallel()
	var valid atomic.Int32
	placed := atomic.Pointer[time.Time]{}
	placed.Store(new(time.Time))
	shopify := openOutsider(t, func(r *http.Request, body string) (int, string) {
		token := fmt.Sprint("shpat-", valid.Load())
		switch {
		case r.URL.Path == "/admin/oauth/access_token" && body == "client_id=app&client_secret=app-secret&grant_type=client_credentials":
			return http.StatusOK, `{"access_token":"` + token + `","scope":"read_orders","expires_in":86399}`
		case r.Header.Get("X-Shopify-Access-Token") != token:
			return http.StatusUnauthorized, `{"errors":"Invalid API key or access token"}`
		}
		return http.StatusOK, `{"orders":[` + datedOrder(int(valid.Load()), *placed.Load()) + `]}`
	})
	site := rig.New(t, rig.Shop, backfilled, fmt.Sprintf(
		`shops: {hoa-my: {sources: {web: {platform: shopify, api: {url: %q, client_id: app, client_secret: app-secret}}}}}`, shopify.URL))
	serveEnrolled(t, site)
	for range 2 { // each day's token is refused on the next
		day := valid.Add(1)
		placed.Store(new(time.Now()))
		report := reconcileUntil(t, site, *placed.Load())
		require.True(t, report.Complete, report.Reason)
		requireBook(t, site, "slips", map[int]int{int(day): 1})
	}
}

func TestKiotVietsInvoicesAreListedWithPaymentsAndDelivery(t *testing.T) {
	t.Parallel()
	var placed atomic.Pointer[time.Time]
	kiotviet := openOutsider(t, func(r *http.Request, _ string) (int, string) {
		query := r.URL.Query()
		switch {
		case r.URL.Path == "/connect/token":
			return http.StatusOK, `{"access_token":"issued","expires_in":86400,"token_type":"Bearer"}`
		case placed.Load() == nil || query.Get("currentItem") != "0":
			return http.StatusOK, `{"data":[]}`
		}
		fields := []string{`"id":7,"createdDate":"` + placed.Load().Format(time.RFC3339Nano) + `"`}
		if query.Get("includePayment") == "true" {
			fields = append(fields, `"payments":[{"method":"Cash"}]`)
		}
		if query.Get("includeInvoiceDelivery") == "true" {
			fields = append(fields, `"invoiceDelivery":{"status":1}`)
		}
		return http.StatusOK, `{"data":[{` + strings.Join(fields, ",") + `}]}`
	})
	site := rig.New(t, rig.Shop, backfilled, fmt.Sprintf(`
shops: {hoa-my: {sources: {web: {platform: kiotviet, api: {url: %q, retailer: hoamy, client_id: app, client_secret: app-secret}}}}}
flows:
  stock-slip:
    on: {events: [invoice.update], updates: null}
    when: .Payments != null and .InvoiceDelivery != null
    key: .Id
    label: null
    cancel_when: null
    steps: [{name: slip, to: kho, path: /slips, body: {order: .Id}}]`, kiotviet.URL))
	serveEnrolled(t, site)
	placed.Store(new(time.Now()))
	reconcileUntil(t, site, *placed.Load())
	requireBook(t, site, "slips", map[int]int{7: 1})
}
