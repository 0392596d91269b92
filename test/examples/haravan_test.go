package examples

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
)

type cosmetics struct {
	*example
	kiotViet *outside.KiotViet
	packers  *inbox
}

func startCosmetics(t *testing.T) cosmetics {
	t.Parallel()
	k, packers := outside.NewKiotViet(t), newInbox(t)
	e := startWith(t, "haravan-kiotviet", env{"TELEGRAM_URL": packers.URL},
		kiotVietAt("hoa-my", "kiotviet", k), account{layer: hurry("hoa-my", "packers")})
	return cosmetics{e, k, packers}
}

// Edits of the sample order.
const (
	unknownSKU = `.line_items[1].sku = "SON-09"`
	cancelled  = `.cancelled_at = "2027-03-02T03:00:00Z"`
)

// order sends hoa-my the sample under an id, after a jq edit.
func (e *example) order(event string, id int, edit string) {
	e.t.Helper()
	e.send("hoa-my/web", "orders/"+event, e.sample(fmt.Sprintf(`.id = %d | .name = "#%d" | %s`, id, id, edit)))
}

// cancelledSlips says of each slip whether it is cancelled, by the order's name in its description.
func cancelledSlips(k *outside.KiotViet) map[string][]bool {
	slips := map[string][]bool{}
	for _, o := range k.Orders() {
		name := strings.Fields(o.Description)[1]
		slips[name] = append(slips[name], o.Cancelled())
	}
	return slips
}

func TestHaravanOrderBecomesOneSlip(t *testing.T) {
	c := startCosmetics(t)
	c.try("stock-slip")
	k := c.kiotViet
	c.send("hoa-my/web", "orders/create", c.sample("."))
	c.AwaitState("999000000000001", "done")
	c.resend("hoa-my/web", "orders/create", c.sample("."))
	require.Len(t, k.Orders(), 1)
	require.Equal(t, outside.KiotVietBranch, k.Orders()[0].BranchID)
	require.Equal(t, []outside.KiotVietLine{
		{ProductID: 7001, ProductCode: "SRM-120", Quantity: 2, Price: 159000},
		{ProductID: 7002, ProductCode: "KCN-50", Quantity: 1, Price: 309000},
	}, k.Orders()[0].Lines)
	require.Equal(t, 1, c.packers.count("Đóng gói #TEST-1, phiếu DH000001: 2 × SRM-120, 1 × KCN-50"))

	k.ExpireTokens()
	c.order("create", 2, unknownSKU)
	require.Equal(t, "business", c.AwaitState("2", "dead").Class)
	c.awaitMessage(c.packers, "Không có mã SON-09")
	require.Len(t, k.Orders(), 1)
	k.AddProduct("SON-09")
	c.MustRun("replay", "2")
	c.AwaitState("2", "done")
	require.Equal(t, map[string][]bool{"#TEST-1": {false}, "#2": {false}}, cancelledSlips(k))
	require.Equal(t, 2, k.Logins())
	require.Zero(t, c.packers.count("0901234567"))
}

func TestCancellationStopsARunThatHasWrittenNothing(t *testing.T) {
	c := startCosmetics(t)
	c.order("cancelled", 1, cancelled)
	c.order("create", 1, ".")

	c.order("create", 2, unknownSKU)
	dead := c.AwaitState("2", "dead")
	c.order("cancelled", 2, cancelled)
	require.Equal(t, http.StatusConflict, c.Call(http.MethodPost, "/runs/"+dead.ID+"/replay", "{}").Status)

	c.kiotViet.SetDown(true)
	c.order("create", 3, ".")
	c.order("create", 4, ".")
	c.AwaitState("3", "waiting")
	c.order("cancelled", 3, cancelled)
	c.kiotViet.SetDown(false)

	c.AwaitState("4", "done")
	c.AwaitRuns("state=closed", 3)
	c.AwaitIdle()
	require.Equal(t, map[string][]bool{"#4": {false}}, cancelledSlips(c.kiotViet))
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
	require.Equal(t, map[string][]bool{"#1": {true}, "#2": {false}}, cancelledSlips(c.kiotViet))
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
	require.Len(t, c.kiotViet.Orders(), 3)
	require.Equal(t, 3, c.packers.count("Đóng gói"))
}
