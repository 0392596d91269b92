package examples

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
	"github.com/motlan/motlan/test/internal/rig"
)

type wholeShop struct {
	*example
	kiotViet *outside.KiotViet
	haravan  *outside.Haravan
	ghn      *outside.GHN
	invoices *outside.SInvoice
	book     *outside.Sheets
	staff    *inbox
}

func startWholeShop(t *testing.T) wholeShop {
	t.Parallel()
	w := wholeShop{nil, outside.NewKiotViet(t), outside.NewHaravan(t), outside.NewGHN(t), outside.NewSInvoice(t), outside.NewSheets(t), newInbox(t)}
	w.book.SetRows("Đơn", []outside.Cell{"Motlan", "Ngày giao", "Tổng", "Mã đơn", "Phiếu", "Vận đơn", "Hóa đơn"})
	url := func(address string) string { return fmt.Sprintf("url: %q", address) }
	w.example = startWith(t, "whole-shop", env{},
		kiotVietAt("hoa-my", "kiotviet", w.kiotViet),
		sheetsAt("hoa-my", "book", w.book),
		at("hoa-my", "haravan", url(w.haravan.URL), env{"HARAVAN_TOKEN": w.haravan.Token}),
		at("hoa-my", "ghn", url(w.ghn.URL), env{"GHN_TOKEN": w.ghn.Token}),
		at("hoa-my", "invoices", url(w.invoices.URL), env{"SINVOICE_PASSWORD": w.invoices.Secret}),
		at("hoa-my", "staff", url(w.staff.URL), nil))
	return w
}

func (w wholeShop) awaitShipment(id string) (found outside.Shipment) {
	w.t.Helper()
	w.Await("the shipment of order "+id, func() bool {
		for _, found = range w.ghn.Shipments() {
			if found.Reference == id {
				return true
			}
		}
		return false
	})
	return found
}

// callBack posts to the URL that the README says to give GHN.
func (w wholeShop) callBack(s outside.Shipment, status string) {
	w.t.Helper()
	address := w.hook("hoa-my/parcels?token=" + w.env["GHN_CALLBACK_TOKEN"])
	code, reply, err := rig.Fetch(w.t.Context(), http.MethodPost, address, http.Header{"Content-Type": {"application/json"}}, w.ghn.Callback(s, status))
	require.NoError(w.t, err)
	require.Equal(w.t, http.StatusOK, code, reply)
}

func TestWholeShopFromOrderToReport(t *testing.T) {
	w := startWholeShop(t)
	w.try("order")
	w.ghn.NextWrite(outside.LoseReply) // test/connectors loses each of the others
	w.order("create", 1, ".")
	parcel := w.awaitShipment("1")
	require.Equal(t, "[627000,450]", jq(t, toJSON(parcel.Request), "[.cod_amount, .weight | floor]"))
	require.Equal(t, []int{98, 99}, []int{w.haravan.Stock(1130000401), w.haravan.Stock(1130000402)})

	// Meanwhile the same customer orders three more.
	w.order("create", 2, ".")
	w.order("create", 3, ".")
	w.order("create", 4, ".total_price += 30000")
	w.ghn.PickUp(w.awaitShipment("3").Code)
	w.awaitShipment("2")
	w.order("cancelled", 2, cancelled)
	w.order("cancelled", 3, cancelled)
	w.AwaitState("2", "closed")
	w.awaitMessage(w.staff, "Trạng thái đơn hàng không hợp lệ")
	w.awaitMessage(w.staff, "cần làm tay")

	w.ghn.PickUp(parcel.Code)
	w.callBack(parcel, "picked")
	w.AwaitIdle()
	require.Empty(t, w.invoices.Invoices())
	w.callBack(parcel, "delivered")
	w.callBack(parcel, "delivered")
	w.AwaitState("1", "done")
	w.MustRun("poll", "hoa-my", "evening")
	today := time.Now().In(w.config.Shops["hoa-my"].Timezone.Location).Format(time.DateOnly)
	w.awaitMessage(w.staff, "Ngày "+today+": giao xong 1 đơn, 627000 đ")

	w.order("cancelled", 1, cancelled)
	w.RequireInbox(map[string]string{"1": "business", "3": "business", "4": "business"})

	require.Equal(t, []outside.KiotVietCustomer{{ID: 5001, Code: "HRV1170000501", Name: "Đỗ Thu Hằng", Phone: "0901234567", BranchID: 40112}},
		w.kiotViet.Customers())
	require.Equal(t, map[string][]bool{"#1": {false}, "#2": {true}, "#3": {false}}, cancelledSlips(w.kiotViet))
	require.Len(t, w.ghn.Shipments(), 3)
	for _, s := range w.ghn.Shipments() {
		require.Equal(t, s.Reference == "2", s.Cancelled, s.Reference)
	}
	require.Len(t, w.invoices.Invoices(), 1)
	require.JSONEq(t, `[[[2, 147222, 294444, 23556], [1, 286111, 286111, 22889]], [{"taxPercentage": 8, "taxableAmount": 580555, "taxAmount": 46445}]]`,
		jq(t, toJSON(w.invoices.Invoices()[0].Request), "[(.itemInfo | map([.quantity, .unitPrice, .itemTotalAmountWithoutTax, .taxAmount])), .taxBreakdowns]"))
	rows := w.book.Rows("Đơn")
	require.Len(t, rows, 2)
	require.Equal(t, []outside.Cell{today, 627000.0, "#1", "DH000001", parcel.Code, outside.Series + "1"}, rows[1][1:])
}
