package examples

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

type cosmetics struct {
	*example
	kiotViet *kiotViet
	packers  *inbox
}

func startCosmetics(t *testing.T, layers ...string) cosmetics {
	t.Parallel()
	k, packers := newKiotViet(t), newInbox(t)
	addresses := env{"KIOTVIET_URL": k.URL, "KIOTVIET_TOKEN_URL": k.URL + "/connect/token", "TELEGRAM_URL": packers.URL}
	addresses["KIOTVIET_CLIENT_ID"], addresses["KIOTVIET_CLIENT_SECRET"] = "the-client-id", "the-client-secret"
	layers = append([]string{hurry("hoa-my", "kiotviet", "packers")}, layers...)
	return cosmetics{start(t, "haravan-kiotviet", addresses, layers...), k, packers}
}

// Edits of the sample order.
const (
	unknownSKU = `.line_items[1].sku = "SON-09"`
	cancelled  = `.cancelled_at = "2027-03-02T03:00:00Z"`
)

func (c cosmetics) order(event string, id int, edit string) {
	c.t.Helper()
	c.send("hoa-my/web", "orders/"+event, c.sample(fmt.Sprintf(`.id = %d | .name = "#%d" | %s`, id, id, edit)))
}

func TestHaravanOrderBecomesOneSlip(t *testing.T) {
	c := startCosmetics(t)
	c.try("stock-slip")
	k := c.kiotViet
	c.send("hoa-my/web", "orders/create", c.sample("."))
	c.AwaitState("999000000000001", "done")
	c.resend("hoa-my/web", "orders/create", c.sample("."))
	require.Len(t, k.slipsOf("999000000000001"), 1)
	require.JSONEq(t, `{"branchId": 40112, "description": "Haravan #TEST-1 [999000000000001]", "orderDetails": [
		{"productId": 7001, "productCode": "SRM-120", "quantity": 2, "price": 159000},
		{"productId": 7002, "productCode": "KCN-50", "quantity": 1, "price": 309000}]}`, k.slipsOf("999000000000001")[0])
	require.Equal(t, 1, c.packers.count("Đóng gói #TEST-1, phiếu DH000001: 2 × SRM-120, 1 × KCN-50"))

	k.do(func() { k.token = "revoked" })
	c.order("create", 2, unknownSKU)
	require.Equal(t, "business", c.AwaitState("2", "dead").Class)
	c.awaitMessage(c.packers, "Không có mã SON-09")
	require.Empty(t, k.slipsOf("2"))
	k.do(func() { k.products["SON-09"] = 7003 })
	c.MustRun("replay", "2")
	c.AwaitState("2", "done")
	require.Len(t, k.slipsOf("2"), 1)
	k.do(func() { require.Equal(t, 2, k.tokens) })
	require.Zero(t, c.packers.count("0901234567"))
}

func TestHaravanSlipWhoseReplyIsLost(t *testing.T) {
	c := startCosmetics(t, "shops: {hoa-my: {destinations: {kiotviet: {timeout: 4s, retry: {attempts: 3}}}}}")
	k := c.kiotViet
	k.do(func() { k.fill(time.Now().Add(-time.Hour)); k.afterSlip = hangUp })
	c.order("create", 1, ".")
	c.AwaitState("1", "done")
	require.Len(t, k.slipsOf("1"), 1, "found among the newest")
	require.Equal(t, 1, c.packers.count("#1, phiếu DH000101"))

	k.do(func() { k.afterSlip = func() { k.slips = k.slips[:len(k.slips)-1]; hangUp() } })
	c.order("create", 2, ".")
	c.AwaitState("2", "done")
	require.Len(t, k.slipsOf("2"), 1, "seen to be absent, and made again")

	k.do(func() { k.afterSlip = func() { k.fill(time.Now()); hangUp() } })
	c.order("create", 3, ".")
	require.Equal(t, "unknown", c.AwaitState("3", "dead").Class)
	require.Len(t, k.slipsOf("3"), 1, "pushed off the page, which is not taken for absent")
}

func TestHaravanSlipIsNotMadeAgainWhenTheListCannotShowIt(t *testing.T) {
	c := startCosmetics(t, "shops: {hoa-my: {destinations: {kiotviet: {timeout: 2s, retry: {attempts: 2}}}}}")
	k, placed := c.kiotViet, time.Now().Add(-3*time.Hour)
	k.do(func() {
		k.add("{}", placed.Add(-2*time.Hour))
		k.fill(placed.Add(-time.Hour))
		k.afterSlip, k.unsorted = hangUp, true
	})
	c.order("create", 1, ".")
	require.Equal(t, "unknown", c.AwaitState("1", "dead").Class)
	require.Len(t, k.slipsOf("1"), 1, "oldest first")

	// As after a restore: the webhook comes again long after the slip was made.
	k.do(func() {
		k.unsorted = false
		k.afterSlip = func() { k.fill(placed.Add(time.Hour)); k.add("{}", time.Now()); hangUp() }
	})
	c.order("create", 2, fmt.Sprintf(".created_at = %q", placed.Format(time.RFC3339)))
	require.Equal(t, "unknown", c.AwaitState("2", "dead").Class)
	require.Len(t, k.slipsOf("2"), 1, "older than the newest page")
}

func TestCancellationStopsARunThatHasWrittenNothing(t *testing.T) {
	c := startCosmetics(t)
	c.order("cancelled", 1, cancelled)
	c.order("create", 1, ".")

	c.order("create", 2, unknownSKU)
	dead := c.AwaitState("2", "dead")
	c.order("cancelled", 2, cancelled)
	require.Equal(t, http.StatusConflict, c.Call(http.MethodPost, "/runs/"+dead.ID+"/replay", "{}").Status)

	c.kiotViet.do(func() { c.kiotViet.down = true })
	c.order("create", 3, ".")
	c.order("create", 4, ".")
	c.AwaitState("3", "waiting")
	c.order("cancelled", 3, cancelled)
	c.kiotViet.do(func() { c.kiotViet.down = false })

	c.AwaitState("4", "done")
	c.AwaitRuns("state=closed", 3)
	c.AwaitIdle()
	require.Len(t, copyOf(&c.kiotViet.standIn, &c.kiotViet.slips), 1)
	require.Len(t, c.kiotViet.slipsOf("4"), 1)
	require.Zero(t, c.packers.count("hủy"), "nobody is told of the three that wrote nothing")
}

func TestCancellationUndoesTheSlipUnlessItHasShipped(t *testing.T) {
	c := startCosmetics(t)
	c.order("create", 1, ".")
	c.order("create", 2, ".")
	c.AwaitRuns("state=done", 2)
	c.order("cancelled", 1, cancelled)
	c.order("cancelled", 2, cancelled+` | .fulfillment_status = "fulfilled"`)
	c.AwaitState("1", "closed")
	c.awaitChanged("2")
	c.AwaitIdle()
	require.Empty(t, c.kiotViet.slipsOf("1"))
	require.Len(t, c.kiotViet.slipsOf("2"), 1)
	require.Equal(t, 1, c.packers.count("Đừng đóng gói #1"))
	require.Zero(t, c.packers.count("Đừng đóng gói #2"))
}

func TestEachEditAfterTheSlipIsToldOnce(t *testing.T) {
	c := startCosmetics(t)
	for id := 1; id <= 3; id++ {
		c.order("create", id, ".")
	}
	c.AwaitRuns("state=done", 3)
	c.order("updated", 1, ".line_items[0].quantity = 5")
	c.order("updated", 2, `.note = "Giao buổi sáng"`)
	c.awaitMessage(c.packers, "Đơn #1 bị sửa")

	c.process.Stop()
	c.process = c.Serve()
	c.order("updated", 1, `.line_items[0].quantity = 5 | .note = "Gọi trước"`)
	c.order("updated", 3, ".line_items[0].quantity = 6") // a repeat would be queued ahead of this notice
	c.awaitMessage(c.packers, "Đơn #3 bị sửa")
	require.Equal(t, 2, c.packers.count("bị sửa"))

	c.order("updated", 1, ".line_items[0].quantity = 7")
	c.Await("the notice of the second edit", func() bool { return c.packers.count("Đơn #1 bị sửa") == 2 })
	c.awaitChanged("1", "3")
	require.Len(t, copyOf(&c.kiotViet.standIn, &c.kiotViet.slips), 3)
	require.Equal(t, 3, c.packers.count("Đóng gói"))
}
