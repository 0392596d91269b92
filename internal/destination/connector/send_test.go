package connector_test

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/connector/builtin"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/dryrun"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	kiotViet = "type: kiotviet, retailer: a, client_id: b, client_secret: hush-hush"
	sheets   = "type: sheets, credentials: none, spreadsheet: S, oauth2: null"
	addRow   = `do: add_row, with: {sheet: .tab, values: .values}`
)

func flowOf(t *testing.T, platform, to, step, more string) flow.Flow {
	c := configtest.Load(t, fmt.Sprintf(`
version: 1
shops: {a: {sources: {web: {platform: %s, secrets: [a-secret-for-the-source]}}, destinations: {there: {%s}}, flows: [f]}}
flows: {f: {on: {source: web, events: [orders/create]}, key: .id, steps: [{name: step, to: there, %s}]}}
%s`, platform, to, step, more))
	f, _ := flow.Find(c, "a", "f")
	return f
}

func scopeOf(t *testing.T, record string) expr.Scope {
	scope := drivertest.ScopeOf(drivertest.Decode(t, record))
	scope.Key, scope.Event = "1001", map[string]any{"received_at": "2027-02-01T00:00:00Z"}
	return scope
}

func prepare(t *testing.T, to, step, record string) (*destination.Request, error) {
	f := flowOf(t, "token", to, step, "")
	return destination.Prepare(f.To(f.Steps[0]), f.Steps[0], scopeOf(t, record))
}

func TestInputsAreConvertedOrNamed(t *testing.T) {
	t.Parallel()
	for with, want := range map[string]string{
		`{"branch": "7", "lines": [{"sku": 120, "quantity": 2, "price": "150000.00"}], "customer": null}`: `{"branchId":7,"description":"[motlan:` +
			drivertest.StepKey + `]","orderDetails":[{"price":150000.00,"productCode":"120","quantity":2}]}`,
		`{"branch": 7.5, "lines": []}`:                                              "`branch` must be integer, but is number",
		`{"branch": 7, "lines": [{"sku": "A", "quantity": 1, "price": "150.000"}]}`: "`lines[0].price` must be number, but is text",
		`{"branch": 7, "lines": [{"sku": null, "quantity": 1, "price": 1}]}`:        "`lines[0].sku` is absent or null",
		`{"branch": 7, "lines": [], "custmer": 1}`:                                  "no input `custmer`",
	} {
		if request, err := prepare(t, kiotViet, "do: create_order, with: .with", `{"with": `+with+`}`); err != nil {
			require.ErrorContains(t, err, want)
		} else {
			require.Equal(t, want, string(request.Preview().Body))
		}
	}
}

func TestNoInputIsDroppedOrReplacedSilently(t *testing.T) {
	t.Parallel()
	const (
		order   = `"branch": 7, "lines": [{"sku": "A", "quantity": 1, "price": 5, "discount": 2}]`
		haravan = "type: haravan, token: hush-hush"
		sent    = `"SENDER_FULLNAME": 1, "SENDER_PHONE": 1, "SENDER_ADDRESS": 1, "RECEIVER_FULLNAME": 1, "RECEIVER_PHONE": 1, "ORDER_PAYMENT": 1, "ORDER_SERVICE": 1`
	)
	long := strings.Repeat("ệ", 51)
	for _, c := range []struct{ to, do, with, want string }{
		{kiotViet, "create_order", order + `, "more": {"method": "Cash"}`, `"method":"Cash","orderDetails":[{"discount":2,"price":5,"productCode":"A","quantity":1}]}`},
		{kiotViet, "create_order", order + `, "more": {"Description": "x"}`, "more cannot set"},
		{"type: lark-base, app_id: a, app_secret: hush-hush, app_token: b", "add_row", `"table": "t", "values": {"Key": 1}`, "for Motlan's keys"},
		{haravan, "add_tags", `"order": 1, "tags": ["a", null, 2]`, `{"tags":"a,2"}`},
		{"type: sapo, store: a, access_token: hush-hush", "add_tags", `"order": 1, "tags": ["a", null, 2]`, `"tags":"a, 2"`},
		{haravan, "set_stock", `"inventory": {"location_id": 1, "line_items": [], "type": "adjust"}`, "only sets"},
		{
			"type: ghn, token: hush-hush, shop_id: 1", "create_shipment",
			`"to_name": 1, "to_phone": 1, "to_address": 1, "weight": 1, "client_order_code": "` + long + `"`, "over 50 characters",
		},
		{"type: viettel-post, token: hush-hush", "create_shipment", sent + `, "RECEIVER_ADDRESS": "` + long + `"`, "150 byte: RECEIVER_ADDRESS"},
		{
			"type: s-invoice, username: a, password: hush-hush, tax_code: b", "issue_invoice",
			`"generalInvoiceInfo": {"templateCode": 1, "invoiceSeries": 1, "transactionUuid": 1001}`, "10 to 36 characters",
		},
	} {
		if request, err := prepare(t, c.to+", url: 'http://127.0.0.1:9'", "do: "+c.do+", with: .with", `{"with": {`+c.with+`}}`); err != nil {
			require.ErrorContains(t, err, c.want)
		} else {
			require.Contains(t, string(request.Preview().Body), c.want)
		}
	}
}

func TestARowGoesUnderTheHeadingsThatWereJustRead(t *testing.T) {
	t.Parallel()
	const record = `{"tab": "Hoa's", "values": {"mã đơn": "=1+1", "Số": 12345678901234567, "Tổng": 5}}`
	const olderKey = "1bd60b9c-eb74-8b0a-8db5-e2c162bcbc67"
	for _, c := range []struct {
		status         int
		headings, want string
	}{
		{200, `{"values": [["Motlan", "Tổng", "", " Mã Đơn", "Số"]]}`, `["` + drivertest.StepKey + `",5,"","=1+1","12345678901234567"]`},
		{200, `{"values": [["Tổng", "Mã đơn", "Số"]]}`, "no heading / dòng 1, từ cột B, không có tiêu đề Tổng"},
		{200, `{"values": [["Motlan", "Tổng", "Mã đơn", "Số", "TỔNG "]]}`, "hai cột chung một tiêu đề Tổng"},
		{200, `{"values": [["STT", "Khóa", "Tổng", "Mã đơn", "Số"], [], ["1", "` + olderKey + `"]]}`, "keys back to A"},
		{
			200, `{"values": [["Khóa", "Tổng", "Mã đơn", "Số", "X", "x"], ["", "1"], ["` + olderKey + `", "` + olderKey + `"]]}`,
			`["` + drivertest.StepKey + `",5,"=1+1","12345678901234567"]`,
		},
		{200, `{}`, "A1 needs a heading"},
		{500, `{}`, "nothing was written"},
	} {
		server := drivertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet {
				drivertest.Answering(c.status, c.headings)(w, r)
			} else {
				_, _ = io.WriteString(w, `{"updates": {}}`)
			}
		})
		request, err := prepare(t, sheets+", url: "+server.URL, addRow, record)
		require.NoError(t, err)
		hash, reply := request.Hash(), drivertest.Send(t, request)
		require.Equal(t, hash, request.Hash())
		require.Equal(t, "/v4/spreadsheets/S/values/'Hoa''s'!1:10", server.Requests()[0].URL.Path)
		if reply.Outcome == run.OK {
			require.Equal(t, `{"values":[`+c.want+`]}`, server.Requests()[1].Text)
			require.Equal(t, server.Requests()[1].Text, request.Exchange().Request, "the run shows what was sent")
			continue
		}
		require.Contains(t, reply.Reason.String(), c.want)
		require.Equal(t, c.status == 500, reply.Outcome == run.Retry)
		require.Len(t, server.Requests(), 1)
	}
}

func TestRepliesAreJudgedAndUnwrapped(t *testing.T) {
	t.Parallel()
	const (
		misa     = "type: meinvoice, appid: a, taxcode: b, username: c, password: hush-hush"
		invoice  = `do: issue_invoice, with: {InvoiceData: [{InvSeries: '"1C27TAA"'}]}`
		zalo     = "type: zalo-zns, app_id: a, secret_key: hush-hush, refresh_token: first-one"
		template = "do: send_template, with: {phone: 84, template_id: 1, template_data: {}}"
		customer = "do: add_customer, with: {branch: 1, code: 2, name: 3}"
		lark     = "type: lark-base, app_id: a, app_secret: hush-hush, app_token: b"
		row      = "do: add_row, with: {table: 1, values: {}}"
	)
	for _, c := range []struct {
		to, step   string
		status     int
		body, want string
	}{
		{misa, invoice, 200, `{"success": true, "publishInvoiceResult": "[{\"transactionID\": \"T\", \"errorCode\": null}]"}`, `done {"ErrorCode":null,"TransactionID":"T"}`},
		{misa, invoice, 200, `{"success": true, "publishInvoiceResult": [{"ErrorCode": "DuplicateInvoiceRefID"}]}`, "exists"},
		{misa, invoice, 200, `{"success": true, "publishInvoiceResult": [{"ErrorCode": "InvalidTaxCode"}]}`, "failed"},
		{misa, invoice, 200, `{"success": false, "errorCode": "TokenExpiredCode"}`, "auth"},
		{misa, invoice, 200, `{"success": true}`, "unknown"},
		{misa, invoice, 200, `{"success": false, "errorCode": "Exception"}`, "unknown"},
		{lark, row, 200, `{"code": 1254045}`, "failed"},
		{lark, row, 200, `{"code": 1255003}`, "unknown"},
		{zalo, template, 200, `{"error": -108}`, "failed"},
		{zalo, template, 200, `{"error": -100}`, "unknown"},
		{kiotViet, customer, 200, `{"data": {"id": 5}}`, `done {"id":5}`},
		{kiotViet, customer, 200, `{}`, "unknown"},
		{kiotViet, customer, 420, `{"responseStatus": {"errorCode": "KvValidateCustomerException", "message": "Số điện thoại đã tồn tại"}}`, "exists"},
		{
			"type: ghtk, token: hush-hush", "do: create_shipment, with: {products: [], order: {name: 1, tel: 2, address: 3}}", 422,
			`{"success": false, "error": {"code": "ORDER_ID_EXIST", "ghtk_label": "S1", "partner_id": "1001"}}`, `exists {"label":"S1","partner_id":"1001"}`,
		},
	} {
		server := drivertest.Serve(t, drivertest.Answering(c.status, c.body))
		request, err := prepare(t, c.to+", url: "+server.URL, c.step, "{}")
		require.NoError(t, err)
		reply := drivertest.Send(t, request)
		got := strings.TrimSpace(reply.Outcome.Name() + " " + reply.Result)
		if reply.Exists {
			got = strings.TrimSpace("exists " + reply.Result)
		}
		require.Equal(t, c.want, got, "%s: %s", c.body, reply.Reason)
	}
}

func TestALookupKnowsItsPage(t *testing.T) {
	t.Parallel()
	const (
		order    = "do: create_order, with: {branch: 1, lines: []}"
		customer = `do: add_customer, with: {branch: 1, code: '"K1"', name: 3, phone: '"0901"'}`
		next     = "/orders?branchIds=1&currentItem=2&orderBy=createdDate&orderDirection=Desc&pageSize=100"
	)
	page := func(first, second string) string {
		return fmt.Sprintf(`{"total": 9, "data": [{"id": 1, "createdDate": %q}, {"id": 2, "createdDate": %q}]}`, first, second)
	}
	for _, c := range []struct{ step, body, next string }{
		{order, page("2027-02-01T10:00:00", "2027-01-30T10:00:00"), next},
		{order, page("2026-01-01T10:00:00", "2026-01-02T10:00:00"), next}, // it has not sorted them as asked
		{order, page("2027-02-01T10:00:00", "2027-01-02T10:00:00"), ""},
		{customer, `{"total": 1, "data": [{"id": 1, "code": "K10"}]}`, "/customers?contactNumber=0901&currentItem=0&pageSize=100"},
		{ // K1 itself may be on the next page
			customer, `{"total": 2, "data": [{"id": 1, "code": "K10", "contactNumber": "0901"}]}`, "/customers?code=K1&currentItem=1&pageSize=100",
		},
	} {
		f := flowOf(t, "token", kiotViet+", url: "+drivertest.Serve(t, drivertest.Answering(200, c.body)).URL, c.step, "")
		to, step, scope := f.To(f.Steps[0]), f.Steps[0], scopeOf(t, "{}")
		write, err := destination.Prepare(to, step, scope)
		require.NoError(t, err)
		lookup, err := destination.DriverOf(to).PrepareLookup(write.Call, step)
		require.NoError(t, err)
		reply := drivertest.Send(t, &destination.Request{Call: lookup, To: to, Lookup: true})
		require.Equal(t, run.OK, reply.Outcome, reply.Reason.String())
		require.Empty(t, reply.Result)
		require.Equal(t, run.Absence{Next: c.next}, reply.Absence, c.body)
	}
}

// lastOf plays an order and its edit, and returns what the edit leads to.
func lastOf(f flow.Flow, order, edited string) dryrun.Record {
	sample := func(event, body string) dryrun.Sample {
		return dryrun.Sample{Event: bus.Event{Shop: "a", Source: "web", Type: event, Body: []byte(body), ReceivedAt: time.Now()}}
	}
	return dryrun.OfSeries(f, sample("orders/create", order), sample("orders/updated", edited)).Samples[1].Records[0]
}

func TestAnEditIsToldByTheInputs(t *testing.T) {
	t.Parallel()
	const (
		order = `{"id": 1, "updated_at": "2027-01-01T00:00:00Z", "total_price": 5, "note": "a"}`
		whole = "do: add_row, with: {sheet: 1, values: .}"
		total = "do: add_row, with: {sheet: 1, values: {Tổng: .total_price}}"
	)
	later := strings.Replace(order, "T00", "T01", 1)
	noted, repriced := strings.Replace(later, `"a"`, `"b"`, 1), strings.Replace(later, "5", "8", 1)
	for _, step := range []string{total, whole} { // the whole record is compared by the preset's watch
		f := flowOf(t, "haravan", sheets, step, "")
		require.Empty(t, lastOf(f, order, noted).Differences, step)
		require.Len(t, lastOf(f, order, repriced).Differences, 1, step)
	}
	amended := total + `, amend: {do: add_row, with: {sheet: 1, values: {Tổng: .total_price - $sent.values."Tổng"}}}`
	record := lastOf(flowOf(t, "haravan", sheets, amended, ""), order, repriced)
	require.Empty(t, record.Differences)
	require.Regexp(t, `,3]]}$`, string(record.Steps[0].Requests[0].JSON))
}

func TestACancellationThatWouldLeaveAnInvoiceGoesToAPerson(t *testing.T) {
	t.Parallel()
	const (
		order     = `{"id": 1, "updated_at": "2027-01-01T00:00:00Z"}`
		cancelled = `{"id": 1, "updated_at": "2027-01-01T01:00:00Z", "cancelled_at": "2027-01-01T01:00:00Z"}`
	)
	for rest, differences := range map[string]int{
		"}": 0, "}, undo: {when: .id == 1}": 0, "}, undo: {when: .id == 2}": 1,
		", more: {makeInvoice: true}}": 1, ", more: {makeInvoice: true}}, undo: {when: .id == 1}": 1,
	} {
		record := lastOf(flowOf(t, "haravan", kiotViet, "do: create_order, with: {branch: 1, lines: []"+rest, ""), order, cancelled)
		require.Len(t, record.Differences, differences, rest)
	}
}

func TestAMarketplacesCancellationIsFollowed(t *testing.T) {
	t.Parallel()
	for source, field := range map[string][2]string{"shopee": {"ordersn", "status"}, "tiktok-shop, app_key: k": {"order_id", "order_status"}} {
		flowWhen := func(status string) flow.Flow {
			f, _ := flow.Find(configtest.Load(t, fmt.Sprintf(`
version: 1
server: {public_url: 'https://a.example'}
watchdog: {notify: [log]}
shops: {a: {sources: {web: {platform: %s, secrets: [a-secret-for-the-source]}}, destinations: {there: {%s}}, flows: [f]}}
flows:
  f:
    on: {source: web, events: [order_status]}
    key: .data.%s
    when: .data.%s == %q
    steps: [{name: row, to: there, do: add_row, with: {sheet: 1, values: {Mã: $key}}}]
`, source, sheets, field[0], field[1], status)), "a", "f")
			return f
		}
		push := func(status string, second int) dryrun.Sample {
			body := fmt.Sprintf(`{"data": {%q: "A1", %q: %q, "update_time": %d}}`, field[0], field[1], status, 1799114400+second)
			return dryrun.Sample{Event: bus.Event{Shop: "a", Source: "web", Type: "order_status", Body: []byte(body), ReceivedAt: time.Now()}}
		}
		after := func(f flow.Flow, first, second dryrun.Sample) dryrun.Record {
			return dryrun.OfSeries(f, first, second).Samples[1].Records[0]
		}
		ready := flowWhen("READY")
		require.Empty(t, after(ready, push("READY", 0), push("SHIPPED", 1)).Differences, source)
		require.Len(t, after(ready, push("READY", 0), push("CANCELLED", 1)).Differences, 1, source)
		require.Empty(t, after(ready, push("CANCELLED", 1), push("READY", 0)).Steps, "%s: the late push", source)
		require.Len(t, after(flowWhen("CANCELLED"), push("READY", 0), push("CANCELLED", 1)).Steps, 1, source)
	}
}

func TestAChangeToAConnectorIsNoEdit(t *testing.T) {
	t.Parallel()
	file, err := fs.ReadFile(builtin.Files, "haravan.yaml")
	require.NoError(t, err)
	var sent, requests []string
	for _, own := range []string{"", strings.Replace(string(file), `join(",")`, `join(", ")`, 1)} {
		f := flowOf(t, "haravan", "type: haravan, token: hush-hush", "do: add_tags, with: {order: .id, tags: .tags}", own)
		event := bus.Event{Shop: "a", Source: "web", Type: "orders/create", Body: []byte(`{"id": 1, "tags": ["a", "b"]}`), ReceivedAt: time.Now()}
		life := dryrun.LifeOf(f, []run.Arrival{dryrun.Classify(f, event).Entries[0]}, nil)
		sent, requests = append(sent, life.Run.Id+life.Run.Steps[0].Sent.Fingerprint), append(requests, string(life.Steps[0].Requests[0].JSON))
	}
	require.NotEqual(t, requests[0], requests[1])
	require.Equal(t, sent[0], sent[1])
}

func TestAReadBeforeAWriteIsACallOfItsOwn(t *testing.T) {
	t.Parallel()
	for to, want := range map[string]int{"type: sapo, store: a, access_token: hush-hush": 2, "type: haravan, token: hush-hush": 1} {
		request, err := prepare(t, to, "do: add_tags, with: {order: .id, tags: .tag}", `{"id": 1, "tag": "packed"}`)
		require.NoError(t, err)
		require.Equal(t, want, request.Calls(), to)
	}
}
