package mask

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/expr"
)

func decoded(t *testing.T, text string) any {
	t.Helper()
	value, err := expr.Decode([]byte(text))
	require.NoError(t, err)
	return value
}

const order = `{"id":8202522731445525542,"name":"#1001","total_price":"380000.00","financial_status":"paid",
	"created_at":"2027-01-05T09:00:00+07:00","note":"gọi chị Tư trước khi giao","Họ và tên":"Lê Văn An","x":"Hằng","cccd":"079123456789",
	"line_items":[{"sku":"TRA-SEN-100","title":"Trà sen","quantity":2,"gift":true}],
	"customer":{"id":7,"first_name":"Sen","phone":903112233,"last_order_name":"#1001","total_spent":"380000.00",
		"default":{"address1":"12 Lý Tự Trọng, Quận 1"}}}`

func TestValueShowsOnlyWhatIsKnownToBeHarmless(t *testing.T) {
	record := decoded(t, order)
	require.JSONEq(t, `{"id":8202522731445525542,"name":"#1001","total_price":"380000.00","financial_status":"paid",
		"created_at":"2027-01-05T09:00:00+07:00","note":"***","Họ và tên":"***","x":"***","cccd":"***",
		"line_items":[{"sku":"TRA-SEN-100","title":"Trà sen","quantity":2,"gift":true}],
		"customer":{"id":"***","first_name":"***","phone":"***","last_order_name":"#1001","total_spent":"380000.00",
			"default":{"address1":"***"}}}`, expr.Encode(New(nil, record, nil).Value(record)))
	require.Equal(t, decoded(t, order), record, "the original is untouched")
}

func TestValueOfAReply(t *testing.T) {
	m := New([]string{"s3cret"}, decoded(t, order), &Choice{Shown: []any{"Kho Bắc"}, Hidden: []any{"PX-2"}})
	for reply, want := range map[string]string{
		`{"ShipperName":"Bình","OrderCode":"GHN1","Status":"delivered"}`: `{"ShipperName":"***","OrderCode":"GHN1","Status":"delivered"}`,
		`{"a":"TRA-SEN-100","b":"Kho Bắc","c":"Kho Nam","id":"PX-2"}`:    `{"a":"TRA-SEN-100","b":"Kho Bắc","c":"***","id":"***"}`,
		`{"code":"KH-0988 777 666","id":903112233,"sku":"Lê Văn An"}`:    `{"code":"***","id":"***","sku":"***"}`,
		`{"status":"Trần Thị B","amount":"0988777666","at":"ở nhà"}`:     `{"status":"***","amount":"***","at":"***"}`,
		`{"national_id":"B1234567","birth_date":"1990-01-02"}`:           `{"national_id":"***","birth_date":"***"}`,
		`{"data":"{\"org_refid\":\"7\",\"payer\":\"B\"}","x":"s3cret"}`:  `{"data":"{\"org_refid\":\"7\",\"payer\":\"***\"}","x":"[secret]"}`,
		`{"0988777666":{"qty":1},"Trần Thị B":2,"Số lượng":3}`:           `{"***1":{"qty":1},"***2":2,"Số lượng":3}`,
		`{"id":"7c9e6679-7425-40de-944b-a0903112233f"}`:                  `{"id":"7c9e6679-7425-40de-944b-a0903112233f"}`,
		`"PX-001"`: `"PX-001"`, `"Đã lưu cho Bình"`: `"***"`,
	} {
		assert.JSONEq(t, want, expr.Encode(m.Value(decoded(t, reply))), reply)
	}
}

func TestTextHidesWhatAReplyEchoes(t *testing.T) {
	m := New([]string{"s3cret/+key"}, decoded(t, order), nil)
	for text, want := range map[string]string{
		"bad token s3cret/+key":                           "bad token [secret]",
		"GET /x?k=s3cret%2F%2Bkey":                        "GET /x?k=[secret]",
		"LE VAN AN at 12 Lý Tự Trọng":                     "*** at ***",
		"held by Trần Thị Bích at Lê Lợi":                 "held by *** at Lê Lợi",
		"no ward for Lý Tự Trọng":                         "no ward for ***",
		`"note":"x\ngọi chị Tư"`:                          `"note":"x\n***"`,
		"/find?q=L%C3%AA%20V%C4%83n%20An":                 "/find?q=***",
		"Sen: unknown SKU TRA-SEN-100":                    "***: unknown SKU TRA-SEN-100",
		"Hằng, HANG: hết hàng":                            "***, ***: hết hàng",
		"ai@vi-du.vn, +84901234567":                       "***, ***",
		"0903 11 22 33; (+84) 903.112.233; 903112233":     "***; (***; ***",
		"ID 001 099 012 345 or 028 3822 1234":             "ID *** or ***",
		"order 8202522731445525542 of 50000, #1001, 2":    "order 8202522731445525542 of 50000, #1001, 2",
		"closed since 05-01-2027 10:00, code 1000000001.": "closed since 05-01-2027 10:00, code 1000000001.",
	} {
		assert.Equal(t, want, m.Text(text))
	}
}

func TestSentKeepsTheFlowsOwnWords(t *testing.T) {
	choice := &Choice{Wording: []string{`Duyệt đơn \(.name) của \(.who): \(.total)đ?`, `"KHO-A"`}}
	sent := decoded(t, `{"text":"Duyệt đơn #1001 của Lê Văn An: 418000đ?","kho":"KHO-A","tel":"2233","who":"TMOqIFbEg24="}`)
	want := `{"text":"Duyệt đơn #1001 của ***: 418000đ?","kho":"KHO-A","tel":"***","who":"***="}`
	assert.JSONEq(t, want, expr.Encode(New(nil, decoded(t, order), choice).Sent(sent)))
	assert.JSONEq(t, want, expr.Encode(New(nil, nil, choice).Sent(sent)), "when the record is gone")
	paths := New(nil, nil, &Choice{Wording: []string{"/v1/guests?tel="}})
	assert.Equal(t, "/v1/guests?tel=***", paths.Sent("/v1/guests?tel=0903%2011%2022%2033"))
	assert.Equal(t, "/v1/guests/***", paths.Sent("/v1/guests/Binh"))
}

func TestARefusalKeepsItsExplanation(t *testing.T) {
	m := New(nil, decoded(t, order), nil)
	for reply, want := range map[string]string{
		`{"message":"Mã TRA-X không có, khách Lê Văn An"}`:   `{"message":"Mã TRA-X không có, khách ***"}`,
		`{"errors":{"phone":["is taken"],"name":"Trần B"}}`:  `{"errors":{"phone":["is taken"],"name":"***"}}`,
		`{"unknown":["TRA-X"],"holder":"Bình","left":3}`:     `{"unknown":["TRA-X"],"holder":"***","left":3}`,
		`{"error":{"existing":{"customer":{"x":"Bình A"}}}}`: `{"error":{"existing":{"customer":{"x":"***"}}}}`,
		`"no such street: Lý Tự Trọng"`:                      `"no such street: ***"`,
	} {
		assert.JSONEq(t, want, expr.Encode(m.Refusal(decoded(t, reply))), reply)
	}
}

func TestReasonCutsAfterMasking(t *testing.T) {
	reason := New([]string{"topsecretvalue"}, nil, nil).Reason(strings.Repeat("x", maxReason-6) + "\ntopsecretvalue")
	require.NotContains(t, reason, "top")
	require.NotContains(t, reason, "\n")
	require.Len(t, []rune(reason), maxReason)
}

func TestABodyThatCouldNotBeParsedIsHiddenWhole(t *testing.T) {
	body := `{"customer":{"name":"Lê Văn An"`
	require.Equal(t, Hidden, New(nil, body, nil).Value(body))
}

func TestAStatementsHoleIsJudgedByTheFieldsThatItNames(t *testing.T) {
	holes := map[string]any{`\(.customer.note)`: "a", `\(.id + .buyer.tel)`: "12", `\(.courier.name)`: "Bình", `\($item.sku)`: "A"}
	require.Equal(t, map[string]any{
		`\(.customer.note)`: Hidden, `\(.id + .buyer.tel)`: Hidden, `\(.courier.name)`: Hidden, `\($item.sku)`: "A",
	}, New(nil, nil, nil).Sent(holes))
}

func TestASecretInAFieldsNameIsHiddenInBothCopies(t *testing.T) {
	record := map[string]any{"by_s3cret": []any{true}}
	m, want := New([]string{"s3cret"}, record, nil), map[string]any{"by_" + HiddenSecret: []any{true}}
	assert.Equal(t, want, m.Value(record))
	assert.Equal(t, want, m.Names(record))
}

func TestTheNamesOfAnOldRunAreJudgedByShape(t *testing.T) {
	for name, want := range map[string]string{"1001": "1001", "abc": "abc", "0903112233": Hidden, `["7","Lê An"]`: `["7","***"]`} {
		assert.Equal(t, want, UnjudgedKey(name))
	}
	assert.Equal(t, "#1001 ***", UnjudgedLabel("#1001 Lê An"))
	assert.Empty(t, UnjudgedLabel("Bình"))
}
