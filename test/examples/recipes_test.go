package examples

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/outside"
	"github.com/motlan/motlan/test/internal/rig"
)

// A recipe is one of docs/recipes.md that is running, with the stand-in warehouse at every URL but the packers'.
type recipe struct {
	*example
	packers *inbox
	version int
}

func recipeUnder(t *testing.T, heading string) string {
	_, section, found := strings.Cut(read(t, "../../docs/recipes.md"), "\n## "+heading+"\n")
	require.True(t, found, heading)
	return yamlBlock.FindStringSubmatch(section)[1]
}

func startRecipe(t *testing.T, heading string, layers ...string) *recipe {
	t.Parallel()
	configs, variables := shown(t, "recipes.md")
	site, packers := rig.New(t, append([]string{configs[0], recipeUnder(t, heading), quickly}, layers...)...), newInbox(t)
	values := variables(site.Warehouse.URL)
	values["PACKERS_URL"] = packers.URL
	return &recipe{example: serve(t, heading, site, values), packers: packers}
}

const anOrder = `{"customer": {"id": 7}, "total_price": 500000, "refunds": [],
	"line_items": [{"id": 11, "sku": "A", "quantity": 3}, {"id": 12, "sku": "B", "quantity": 1}]}`

// next returns the next version of an order, after a jq edit.
func (r *recipe) next(id int, edit string) string {
	r.version++
	return jq(r.t, anOrder, fmt.Sprintf(`.id = %d | .name = "#%[1]d" | .updated_at = "2027-03-02T02:%02d:00Z" | %s`, id, r.version, edit))
}

// order sends the next version of an order, and waits until Motlan has done what it can.
func (r *recipe) order(event string, id int, edit string) {
	r.t.Helper()
	r.send("la-sen/web", "orders/"+event, r.next(id, edit))
	r.AwaitIdle()
}

func (r *recipe) requireStock(a, b int) {
	r.t.Helper()
	require.Equal(r.t, map[string]int{"A": a, "B": b}, r.Warehouse.Stock())
}

func TestRecipeForKiotVietAndASheetIsShortAndWhole(t *testing.T) {
	t.Parallel()
	text := recipeUnder(t, "Haravan to KiotViet and a sheet")
	require.Less(t, strings.Count(text, "\n"), 25)
	require.NotContains(t, text, "lookup")
	site, k, book := rig.New(t, text, quickly), outside.NewKiotViet(t), outside.NewSheets(t)
	book.SetRows("Đơn", []outside.Cell{"Motlan", "Mã đơn", "Phiếu", "Tổng"})
	values := env{"WEB_SECRET": rig.Secret}
	site.Configure(open(site.WriteFile, values, []account{kiotVietAt("la-sen", "kiotviet", k), sheetsAt("la-sen", "book", book)})...)
	e := serve(t, "haravan-kiotviet", site, values)

	e.send("la-sen/web", "orders/create", e.sample(".id = 1"))
	e.AwaitState("1", "done")
	e.send("la-sen/web", "orders/cancelled", e.sample(".id = 1 | "+cancelled))
	e.awaitChanged("1")
	e.AwaitIdle()
	require.Len(t, k.Orders(), 1)
	require.True(t, k.Orders()[0].Cancelled())
	require.JSONEq(t, `[["#TEST-1", "DH000001", 627000]]`, jq(t, toJSON(book.Rows("Đơn")), ".[1:] | map(.[1:])"))
}

func TestRecipeFollowsAnEditAndACancellation(t *testing.T) {
	r := startRecipe(t, "Follow edits and cancellations")
	r.order("create", 1, ".")
	r.order("updated", 1, ".line_items[0].quantity = 5")
	r.requireStock(95, 99)
	r.order("cancelled", 1, cancelled)
	r.AwaitState("1", "closed")
	r.requireStock(100, 100)
	r.awaitChanged()
	require.Equal(t, []string{"Đóng gói #1, phiếu PK-1", "Đừng đóng gói #1: đơn đã hủy"}, copyOf(&r.packers.standIn, &r.packers.messages))
}

func TestRecipePutsBackWhatWasRefunded(t *testing.T) {
	r := startRecipe(t, "Take back a partial refund")
	refund := func(line, quantity int, restock bool) string {
		return fmt.Sprintf(" | .refunds += [{restock: %t, refund_line_items: [{line_item_id: %d, quantity: %d}]}]", restock, line, quantity)
	}
	r.order("create", 1, ".")
	refunds := "." + refund(11, 1, true)
	r.order("updated", 1, refunds)
	r.requireStock(98, 99)
	refunds += refund(11, 1, false)
	r.order("updated", 1, refunds)
	r.requireStock(98, 99)
	refunds += refund(11, 1, true) + refund(12, 1, true)
	r.order("updated", 1, refunds)
	r.requireStock(99, 100)
	r.order("cancelled", 1, refunds+" | "+cancelled)
	r.requireStock(100, 100)
}

func TestRecipeLeavesAShippedOrderToAPerson(t *testing.T) {
	r := startRecipe(t, "Leave a cancellation after shipping to a person")
	r.order("create", 1, ".")
	r.order("create", 2, ".")
	r.order("cancelled", 1, cancelled)
	r.order("cancelled", 2, cancelled+` | .fulfillment_status = "fulfilled"`)
	r.awaitChanged("2")
	r.requireStock(97, 99)
	for _, book := range []string{"slips", "invoices"} {
		require.Empty(t, r.Warehouse.Slips(book, "1"), book)
		require.Len(t, r.Warehouse.Slips(book, "2"), 1, book)
	}
	r.MustRun("confirm", "2")
	r.awaitChanged()
}

func TestRecipeMovesEachItem(t *testing.T) {
	r := startRecipe(t, "Write each item")
	r.order("create", 1, ".")
	r.requireStock(97, 99)
	r.order("updated", 1, ".line_items |= [.[0] | .quantity = 1]")
	r.requireStock(99, 100)
	r.order("cancelled", 1, cancelled)
	r.requireStock(100, 100)
	require.Equal(t, 5, rig.TotalSlips(r.Warehouse))
}

func TestRecipeMakesOneCustomer(t *testing.T) {
	r := startRecipe(t, "Make one customer for many orders")
	allHaveCome := make(chan struct{})
	r.Warehouse.Follow(func(request standin.Request) standin.Fault {
		if <-allHaveCome; request.Book == "customers" && !request.Writes() {
			return rig.Reply(http.StatusOK, `{"customers": []}`, "Content-Type: application/json")
		}
		return nil
	})
	for id := 1; id <= 5; id++ {
		r.send("la-sen/web", "orders/create", r.next(id, "."))
	}
	close(allHaveCome)
	r.AwaitRuns("state=done", 5)
	r.RequireOnce(1, 5)
	require.Len(t, r.Warehouse.Slips("customers", ""), 1)
	for _, request := range r.Warehouse.Requests() {
		if request.Book == "slips" {
			require.Equal(t, `"PK-1"`, jq(t, request.Body, ".customer"))
		}
	}
}

func TestRecipeWritesALargeOrderOnlyOnceApproved(t *testing.T) {
	r := startRecipe(t, "Ask for approval")
	r.order("create", 1, ".")
	r.order("create", 2, ".total_price = 30000000")
	r.order("create", 3, ".total_price = 30000000")
	approved, rejected := r.AwaitState("2", "waiting"), r.AwaitState("3", "waiting")
	require.Equal(t, 1, rig.TotalSlips(r.Warehouse))

	r.Post("/users", `{"name": "manager", "role": "operator", "shops": ["la-sen"]}`)
	token := strings.Trim(jq(t, r.Post("/users/manager/token", "{}"), ".token"), `"`)
	for _, decision := range []string{approved.ID + "/approve", rejected.ID + "/reject"} {
		header := http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		status, reply, err := rig.Fetch(t.Context(), http.MethodPost, "http://"+r.process.Admin+"/api/v1/runs/"+decision, header, `{"note": "xem rồi"}`)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, status, reply)
	}
	r.AwaitState("2", "done")
	r.AwaitState("3", "closed")
	r.RequireOnce(1, 2)
	require.Equal(t, 2, rig.TotalSlips(r.Warehouse))
}

func TestRecipeWaitsForThePickup(t *testing.T) {
	r := startRecipe(t, "Wait for a carrier")
	status := func(order int, status string) {
		r.send("la-sen/ghn", "", fmt.Sprintf(`{"ClientOrderCode": "%d", "OrderCode": "GHN%[1]d", "Status": %q}`, order, status))
		r.AwaitIdle()
	}
	r.order("create", 1, ".")
	status(1, "ready_to_pick")
	require.Len(t, r.Warehouse.Slips("shipments", ""), 1)
	require.Empty(t, r.Warehouse.Slips("slips", ""))
	status(1, "picked")
	status(2, "picked")
	r.order("create", 2, ".")
	r.AwaitRuns("state=done", 2)
	r.RequireOnce(1, 2)
	requests := r.Warehouse.Requests()
	require.JSONEq(t, `{"order": 2, "tracking": "GHN2"}`, requests[len(requests)-1].Body)
}

func TestRecipeSendsOneEveningReport(t *testing.T) {
	// A tick that fell between the two polls would rightly send a second report.
	r := startRecipe(t, "Send an evening report", `shops: {la-sen: {sources: {evening: {at: "00:00"}}}}`)
	r.order("create", 1, ".")
	for range 2 {
		r.MustRun("poll", "la-sen", "evening")
		r.AwaitIdle()
	}
	reports := copyOf(&r.packers.standIn, &r.packers.messages)
	require.Len(t, reports, 1)
	require.Regexp(t, `^Ngày \d{4}-\d\d-\d\d: 1 phiếu xuất$`, reports[0])
}
