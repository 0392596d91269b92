package destination

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
)

const kho = "type: http, url: https://kho.example/api"

func TestURL(t *testing.T) {
	for _, c := range []struct{ base, path, record, want string }{
		{"/api", `/slips/\(.id)`, `{"id": 8202522731445525543}`, "/api/slips/8202522731445525543"},
		{"/api/", `/slips`, `{}`, "/api/slips"},
		{"/api/", ``, `{}`, "/api/"},
		{"", `?a=\(.a)`, `{"a": ""}`, "?a="},
		{"/a%2Fb?key=k%201", `/x?q=\(.a)`, `{"a": "1+1 &b=2#"}`, "/a%2Fb/x?key=k%201&q=1%2B1%20%26b%3D2%23"},
		{"/api?key=1", `/x`, `{}`, "/api/x?key=1"},
		{"", `/\(.a)/x`, `{"a": "../../admin?x=#"}`, "/..%2F..%2Fadmin%3Fx%3D%23/x"},
		{"", `/\(.a)`, `{"a": "/other.example/@x"}`, "/%2Fother.example%2F%40x"},
		{"", `/\(.a)`, `{"a": "%2e%2e"}`, "/%252e%252e"},
		{"", `/phiếu xuất?mã=#1 đỏ&p=%20`, `{}`,
			"/phi%E1%BA%BFu%20xu%E1%BA%A5t?m%C3%A3=%231%20%C4%91%E1%BB%8F&p=%20"},
		{"", `/x?like=%\(.a)%`, `{"a": "41"}`, "/x?like=%25%341%25"},
	} {
		f := load(t, `type: http, url: "https://kho.example`+c.base+`"`, "path: '"+c.path+"'")
		require.Equal(t, "https://kho.example"+c.want, f.prepare(t, c.record).URL)
	}
}

func TestWhatCannotBeRendered(t *testing.T) {
	for _, c := range []struct{ step, record, want string }{
		{`path: '/slips/\(.id)'`, `{"id": null}`, "in `path`: \\(.id) is null"},
		{`path: '/slips/\(.id)'`, `{"id": ""}`, "is empty"},
		{`path: '/slips?order=\(.id)'`, `{}`, "`.id` is absent"},
		{`path: '/slips/\(.id)'`, `{"id": ".."}`, ". or .."},
		{`path: '/slips/\(.id)/x'`, `{"id": "."}`, ". or .."},
		{`path: '/slips/\(.id)\(.id)?a=1'`, `{"id": "."}`, ". or .."},
		{`path: '/\(.x)'`, `{"x": "` + strings.Repeat("x", 70000) + `"}`, "longer than 64 KiB"},
		{`body: {a: .id.x}`, `{"id": 1}`, "in `body`"},
		{`body: '[range(34) as $_ | .x]'`, `{"x": "` + strings.Repeat("x", 1000000) + `"}`, "larger than 32 MiB"},
		{`form: .id`, `{"id": 1}`, "in `form`: it must give an object"},
		{`headers: {X-Note: '\(.id[])'}`, `{"id": [1, 2]}`, "in `headers.X-Note`"},
	} {
		f := load(t, kho, c.step)
		_, err := Prepare(f.to, f.step, scopeOf(decode(t, c.record)))
		require.ErrorContains(t, err, c.want, c.step)
	}
}

func TestWhatArrives(t *testing.T) {
	s := serve(t, answering(201, `{ "id": 8202522731445525542, "total": 573000.0000 }`))
	f := load(t, s.as("http", "headers: {Retailer: hoa-my, X-Shop: a}, idempotency: {header: X-Request-Id}"),
		`method: PUT, path: /slips, body: {order: .id, note: .note}, headers: {x-shop: b, X-Note: '\(.note)'}`)

	reply := send(t, f.prepare(t, `{"id": 8202522731445525543, "note": "gấp\r\nX-Admin: 1"}`))

	const result = `{"id":8202522731445525542,"total":573000.0000}`
	require.Equal(t, run.Reply{Outcome: run.OK, Status: 201, Result: result}, reply)
	got := s.only(t)
	require.Equal(t, "PUT /slips", got.Method+" "+got.RequestURI)
	require.Equal(t, `{"note":"gấp\r\nX-Admin: 1","order":8202522731445525543}`, got.body)
	for name, want := range map[string]string{
		"Content-Type": "application/json", "Retailer": "hoa-my", "X-Shop": "b", "X-Request-Id": stepKey,
		"X-Note": "gấp X-Admin: 1", "X-Admin": "",
	} {
		require.Equal(t, want, got.Header.Get(name), name)
	}
}

func TestForm(t *testing.T) {
	r := load(t, kho, "form: {phone: .phone, tags: .tags, none: '.none?', item: .item}").
		prepare(t, `{"phone": "+84 90&x=1", "tags": ["a", 2], "item": {"n": 1}}`)
	form, err := url.ParseQuery(string(r.Body))
	require.NoError(t, err)
	require.Equal(t, url.Values{"phone": {"+84 90&x=1"}, "tags": {"a", "2"}, "none": {""}, "item": {`{"n":1}`}}, form)
	require.Equal(t, "application/x-www-form-urlencoded", r.Header.Get("Content-Type"))
}

func TestUserInURLIsBasicAuth(t *testing.T) {
	s := serve(t, answering(200, ""))
	send(t, load(t, "type: http, url: "+strings.Replace(s.URL, "//", "//key:p%40ss@", 1), "path: /x").prepare(t, `{}`))
	user, password, _ := s.only(t).BasicAuth()
	require.Equal(t, "key p@ss", user+" "+password)
}

func TestOnlyAWriteCarriesTheKey(t *testing.T) {
	const keyed = kho + ", idempotency: {}"
	for _, read := range []string{"method: GET", "read_only: true"} {
		require.Empty(t, load(t, keyed, read).prepare(t, `{}`).Header)
	}
	f := load(t, keyed, `headers: {X-Idempotency-Key: '\($step_key)', Branch: a}, lookup: {path: /x, found: .}`)
	_, lookup, err := PrepareStep(f.to, f.step, scopeOf(nil))
	require.NoError(t, err)
	require.EqualValues(t, map[string][]string{"Branch": {"a"}, "Cache-Control": {"no-cache, no-store"}, "Pragma": {"no-cache"}}, lookup.Header)
}

func TestHash(t *testing.T) {
	f := load(t, kho+", idempotency: {}", `path: '/\(.p)', headers: {A: '\(.h)', B: b}, body: .b`)
	base := f.prepare(t, `{"p": 1, "h": 1, "b": {"x": 1, "y": 2}}`).Hash()
	require.Equal(t, base, f.prepare(t, `{"b": {"y": 2, "x": 1}, "h": 1, "p": 1, "unsent": 1}`).Hash())
	for _, other := range []string{
		`{"p": 2, "h": 1, "b": {"x": 1, "y": 2}}`, `{"p": 1, "h": 2, "b": {"x": 1, "y": 2}}`,
		`{"p": 1, "h": 1, "b": {"x": 1}}`,
	} {
		require.NotEqual(t, base, f.prepare(t, other).Hash(), other)
	}
	// Ledgers hold these: the first half of the SHA-256 of "POST https://kho.example/api\r\n\r\n".
	require.Equal(t, "ecd3cc96a71f7570decc307d1c3c26e9", load(t, kho, "method: POST").prepare(t, `{}`).Hash())
}

func TestWebhook(t *testing.T) {
	s := serve(t, answering(200, "Accepted"))
	f := load(t, s.as("webhook"), `text: 'Đơn \(.name)'`)
	require.Equal(t, `"Accepted"`, send(t, f.prepare(t, `{"name": "#1 \"a\""}`)).Result)
	require.JSONEq(t, `{"text": "Đơn #1 \"a\""}`, s.only(t).body)

	r, err := PrepareNotice(f.to, Notice{Kind: "silence", State: "firing", Shop: "hoa-my", Message: "m", Link: "l"})
	require.NoError(t, err)
	require.JSONEq(t, `{"kind": "silence", "state": "firing", "shop": "hoa-my", "message": "m", "link": "l"}`,
		string(r.Body))

	_, err = PrepareNotice(load(t, kho, "path: /x").to, Notice{})
	require.ErrorContains(t, err, "takes no notices")
}
