//go:build browser

package browser

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// agency is one site for all the tests of an agency's daily jobs: 30 shops on Haravan and Sapo, with about 500 orders.
// Those tests run at once, so each changes only orders and shops that no other relies on.
var agency = rig.Shared{Build: buildAgency}

// The shops in trouble. Every other shop has the orders firstOrder to lastOrder, all written.
const (
	shopWrongSKU  = "hoa-my"    // the orders 1043 and 1044 each have the SKU mistyped
	shopInDoubt   = "tra-viet"  // the invoices of 1032, 1035, 1038, 1041 and 1044 are in doubt; the last three were made
	shopDown      = "gom-xua"   // its warehouse is down, and 12 orders wait
	shopOldSecret = "ao-dai"    // 12 webhooks were rejected, and none accepted
	shopSilent    = "non-la"    // nothing has come
	shopKeyGone   = "ca-phe"    // its warehouse refuses the key, for all of its orders
	shopRenamed   = "banh-ngot" // 60 orders have the SKU discontinued, and 3 the SKU soldOut
	shopEdited    = "lua-ha"    // 1030 changed after it was written, and 1031 waits for approval
)

const (
	firstOrder, lastOrder           = 1030, 1044
	mistyped, discontinued, soldOut = "KEM-O2", "BANH-CU", "BANH-HET"
)

var agencyShops = [][2]string{
	{shopWrongSKU, "Mỹ phẩm Hoa Mỹ"}, {shopInDoubt, "Trà Việt"}, {shopDown, "Gốm Xưa"}, {shopOldSecret, "Áo dài Cô Ba"},
	{shopSilent, "Nón lá Huế"}, {shopKeyGone, "Cà phê Ban Mê"}, {shopRenamed, "Bánh ngọt Nhà Mây"}, {shopEdited, "Lụa Hà Đông"},
	{"sach-hay", "Sách Hay"}, {"giay-xinh", "Giày Xinh"}, {"me-va-be", "Mẹ và Bé"}, {"den-long", "Đèn lồng Hội An"},
	{"mat-ong", "Mật ong Rừng"}, {"tui-coi", "Túi cói Kim Sơn"}, {"hat-dieu", "Hạt điều Bình Phước"}, {"nuoc-mam", "Nước mắm Phú Quốc"},
	{"do-go", "Đồ gỗ Đồng Kỵ"}, {"hoa-tuoi", "Hoa tươi Đà Lạt"}, {"kinh-mat", "Kính mắt Sài Gòn"}, {"the-thao", "Thể thao 24"},
	{"dong-ho", "Đồng hồ Minh"}, {"tinh-dau", "Tinh dầu Sả"}, {"yen-sao", "Yến sào Nha Trang"}, {"do-choi", "Đồ chơi Tí Hon"},
	{"gia-dung", "Gia dụng An Phát"}, {"trang-suc", "Trang sức Bạc"}, {"thu-cung", "Thú cưng Miu"}, {"rau-sach", "Rau sạch Mộc Châu"},
	{"xe-dap", "Xe đạp Phố"}, {"van-phong", "Văn phòng phẩm Hồng"},
}

const agencyConfig = `
version: 1
channels:
  it: {type: webhook, url: "${CHANNEL}/it"}
watchdog: {notify: [it], every: 2s}
templates:
  client: {owner: Lan, notify: [it], flows: [stock-slip, invoice]}
flows:
  stock-slip:
    name: Phiếu xuất kho
    on: {source: web, events: [orders/create]}
    key: .id
    label: .name
    rules: [{value: ".line_items[].quantity", is: "gt=0", message: Số lượng phải lớn hơn 0}]
    steps:
      - {name: boss, when: .total_price > 20000000, approve: {text: 'Duyệt đơn \(.name)?'}}
      - name: slip
        to: kho
        path: /slips
        body:
          order: .id
          items: "[.line_items[] | {sku, quantity}]"
          receiver: .shipping_address.name
          phone: .shipping_address.phone
          address: .shipping_address.address1
  invoice:
    name: Hóa đơn
    on: {source: web, events: [orders/create]}
    when: .financial_status == "paid"
    key: .id
    label: .name
    steps: [{name: invoice, to: ke-toan, path: /invoices, body: {order: .id, number: .name, total: .total_price, email: .email}}]
`

// onSapo says which platform the shop at an index of agencyShops sells on.
func onSapo(index int) bool { return index%2 == 1 }

func shopsConfig() string {
	text := "shops:\n"
	for i, shop := range agencyShops {
		source, accountant := "platform: haravan", ""
		if onSapo(i) {
			source = "platform: sapo, store: " + shop[0] + ".mysapo.net"
		}
		if shop[0] == shopInDoubt { // a person is asked only once the write can no longer land
			accountant = ", timeout: 3s, settle: 50ms"
		}
		text += fmt.Sprintf(`  %[1]s:
    extends: client
    name: %s
    sources: {web: {%s, secrets: ["${SECRET}"]}}
    destinations:
      kho: {name: Kho hàng, type: http, url: "${WAREHOUSE}/%[1]s", breaker: "off"}
      ke-toan: {type: http, url: "${WAREHOUSE}/%[1]s", name: Kế toán, cost: 300, breaker: "off"%[4]s}
`, shop[0], shop[1], source, accountant)
	}
	return text
}

// agencyFaults is how the shops' warehouses and accountants answer. A book is a shop and then "/slips" or "/invoices".
func agencyFaults(r standin.Request) standin.Fault {
	for _, sku := range []string{mistyped, discontinued} {
		if strings.Contains(r.Body, sku) {
			return standin.Reject(http.StatusUnprocessableEntity, "Không có mã hàng "+sku)
		}
	}
	switch {
	case strings.Contains(r.Body, soldOut):
		return standin.Reject(http.StatusUnprocessableEntity, "Hết hàng: "+soldOut)
	case r.Book == shopDown+"/slips":
		return rig.Reply(http.StatusServiceUnavailable, `{"error": "Đang bảo trì"}`, "Retry-After: 3600")
	case r.Book == shopKeyGone+"/slips":
		return standin.Reject(http.StatusUnauthorized, "API key đã hết hạn")
	case r.Book != shopInDoubt+"/invoices" || r.Nth > 1:
		return nil
	case strings.HasSuffix(r.Order, "1032"), strings.HasSuffix(r.Order, "1035"):
		return standin.Reset
	}
	return standin.Commit(standin.Reset)
}

func buildAgency(tb testing.TB) *rig.Site {
	site := rig.New(tb, agencyConfig, shopsConfig())
	site.Warehouse.Follow(agencyFaults)
	started := time.Now()
	site.Serve()
	var senders errgroup.Group
	senders.SetLimit(32)
	for _, shop := range agencyShops {
		for _, o := range ordersOf(shop[0]) {
			senders.Go(func() error { return o.send(site, "orders/create") })
		}
	}
	require.NoError(tb, senders.Wait())

	edited := newOrder(shopEdited, firstOrder)
	site.AwaitRuns("flow=stock-slip&state=done&key="+edited.Key(), 1)
	edited.Lines[0].Quantity, edited.Modified = 5, time.Now().UTC().Format(time.RFC3339)
	require.NoError(tb, edited.send(site, "orders/updated"))
	site.AwaitRuns("state=dead", 2+5+15+63)
	site.AwaitRuns("class=changed&flow=stock-slip", 1)
	site.Await("every order but those that wait", func() bool {
		return len(site.Runs("state=new"))+len(site.Runs("state=running"))+len(site.Runs("state=waiting")) == 12+1
	})
	tb.Logf("the agency took %s to build", time.Since(started).Round(100*time.Millisecond))
	return site
}

func ordersOf(shop string) (orders []order) {
	count := lastOrder - firstOrder + 1
	switch shop {
	case shopSilent:
		count = 0
	case shopDown, shopOldSecret:
		count = 12
	case shopRenamed:
		count += 63
	}
	for number := firstOrder; number < firstOrder+count; number++ {
		o := newOrder(shop, number)
		switch {
		case shop == shopWrongSKU && number >= 1043:
			o.Lines[1].SKU = mistyped
		case shop == shopRenamed && number > lastOrder+60:
			o.Lines[0].SKU = soldOut
		case shop == shopRenamed && number > lastOrder:
			o.Lines[0].SKU = discontinued
		case shop == shopEdited && number == 1031:
			o.Lines[0].Quantity = 200
		}
		orders = append(orders, o)
	}
	return orders
}

// An order fills testdata/order.json.tmpl. Each has a buyer of its own, and every third is paid, so has an invoice.
type order struct {
	Shop                              string
	ID, Number                        int
	Sapo, Paid                        bool
	FirstName, LastName, Phone, Email string
	Placed, Modified                  string
	Lines                             []line
}

type line struct {
	SKU, Title      string
	Quantity, Price int
}

var (
	orderTemplate = template.Must(template.ParseFiles("testdata/order.json.tmpl"))
	firstNames    = []string{"Mai", "Hùng", "Lan Anh", "Tuấn", "Thảo", "Dũng", "Ngọc"}
	lastNames     = []string{"Trần Thị", "Nguyễn Văn", "Lê", "Phạm Minh", "Võ"}
	placed        = time.Now().UTC().Add(-time.Minute).Format(time.RFC3339)
)

func newOrder(shop string, number int) order {
	index := 0
	for agencyShops[index][0] != shop {
		index++
	}
	serial := (index+10)*10_000 + number
	return order{
		Shop: shop, ID: 1_200_000_000 + serial, Number: number, Sapo: onSapo(index), Paid: number%3 == 0,
		FirstName: firstNames[serial%len(firstNames)], LastName: lastNames[(index+number)%len(lastNames)],
		Phone: fmt.Sprintf("0912%06d", serial*7919%999_983), Email: fmt.Sprintf("khach%d@example.vn", serial),
		Placed: placed, Modified: placed,
		Lines: []line{
			{"SON-01", "Son dưỡng môi hương dừa", 1 + (index+number)%3, 190_000},
			{fmt.Sprintf("KEM-%02d", number%20), "Kem chống nắng 50 ml", 1, 245_000 + 10_000*(index%7)},
		},
	}
}

func (o order) Key() string   { return fmt.Sprint(o.ID) }
func (o order) Buyer() string { return o.LastName + " " + o.FirstName }

func (o order) Total() (total int) {
	for _, l := range o.Lines {
		total += l.Quantity * l.Price
	}
	return total
}

// send delivers the order as its platform does: signed, and again after a 503.
func (o order) send(site *rig.Site, topic string) error {
	var body bytes.Buffer
	if err := orderTemplate.Execute(&body, o); err != nil {
		return err
	}
	sender, want := site.Shop(o.Shop), http.StatusOK
	if o.Shop == shopOldSecret {
		sender.Secret, want = "an old secret", http.StatusUnauthorized
	}
	header := sender.Header(standin.Webhook{Topic: topic, Body: body.Bytes()})
	if o.Sapo {
		header = http.Header{
			"Content-Type": header["Content-Type"], "X-Sapo-Topic": {topic}, "X-Sapo-Shop-Domain": {o.Shop + ".mysapo.net"},
			"X-Sapo-Hmac-Sha256": header["X-Haravan-Hmacsha256"],
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), site.Timeout)
	defer cancel()
	var status int
	var reply string
	var err error
	sandbox.Until(ctx, func() bool {
		status, reply, err = rig.Fetch(ctx, http.MethodPost, sender.URL, header, body.String())
		return status != http.StatusServiceUnavailable
	})
	if err == nil && status != want {
		err = fmt.Errorf("%s answered %d to order %d: %s", o.Shop, status, o.Number, reply)
	}
	return err
}
