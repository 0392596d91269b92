package httpapi

import (
	"bufio"
	"bytes"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func load(t testing.TB, to, step string) drivertest.Fixture {
	t.Helper()
	return drivertest.Load(t, to, step, Driver)
}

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
		require.Equal(t, "https://kho.example"+c.want, f.Prepare(t, c.record).Preview().URL)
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
		f := load(t, drivertest.Kho, c.step)
		_, err := destination.Prepare(f.To, f.Step, drivertest.ScopeOf(drivertest.Decode(t, c.record)))
		require.ErrorContains(t, err, c.want, c.step)
	}
}

func TestWhatArrives(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(201, `{ "id": 8202522731445525542, "total": 573000.0000 }`))
	f := load(t, s.As("http", "headers: {Retailer: hoa-my, X-Shop: a}, idempotency: {header: X-Request-Id}"),
		`method: PUT, path: /slips, body: {order: .id, note: .note}, headers: {x-shop: b, X-Note: '\(.note)'}`)

	reply := drivertest.Send(t, f.Prepare(t, `{"id": 8202522731445525543, "note": "gấp\r\nX-Admin: 1"}`))

	const result = `{"id":8202522731445525542,"total":573000.0000}`
	require.Equal(t, run.Reply{Outcome: run.OK, Status: 201, Result: result}, reply)
	got := s.Only(t)
	require.Equal(t, "PUT /slips", got.Method+" "+got.RequestURI)
	require.Equal(t, `{"note":"gấp\r\nX-Admin: 1","order":8202522731445525543}`, got.Text)
	for name, want := range map[string]string{
		"Content-Type": "application/json", "Retailer": "hoa-my", "X-Shop": "b", "X-Request-Id": drivertest.StepKey,
		"X-Note": "gấp X-Admin: 1", "X-Admin": "",
	} {
		require.Equal(t, want, got.Header.Get(name), name)
	}
}

func TestForm(t *testing.T) {
	r := load(t, drivertest.Kho, "form: {phone: .phone, tags: .tags, none: '.none?', item: .item}").
		Prepare(t, `{"phone": "+84 90&x=1", "tags": ["a", 2], "item": {"n": 1}}`)
	form, err := url.ParseQuery(string(r.Preview().Body))
	require.NoError(t, err)
	require.Equal(t, url.Values{"phone": {"+84 90&x=1"}, "tags": {"a", "2"}, "none": {""}, "item": {`{"n":1}`}}, form)
	require.Equal(t, "application/x-www-form-urlencoded", r.Preview().Header.Get("Content-Type"))
}

func TestUserInURLIsBasicAuth(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(200, ""))
	drivertest.Send(t, load(t, "type: http, url: "+strings.Replace(s.URL, "//", "//key:p%40ss@", 1), "path: /x").Prepare(t, `{}`))
	user, password, _ := s.Only(t).BasicAuth()
	require.Equal(t, "key p@ss", user+" "+password)
}

func TestOnlyAWriteCarriesTheKey(t *testing.T) {
	const keyed = drivertest.Kho + ", idempotency: {}"
	for _, read := range []string{"method: GET", "read_only: true"} {
		require.Empty(t, load(t, keyed, read).Prepare(t, `{}`).Preview().Header)
	}
	f := load(t, keyed, `headers: {X-Idempotency-Key: '\($step_key)', Branch: a}, lookup: {path: /x, found: .}`)
	_, lookup, err := destination.PrepareStep(f.To, f.Step, drivertest.ScopeOf(nil))
	require.NoError(t, err)
	require.EqualValues(t, map[string][]string{"Branch": {"a"}, "Cache-Control": {"no-cache, no-store"}, "Pragma": {"no-cache"}}, lookup.Preview().Header)
}

func TestHash(t *testing.T) {
	f := load(t, drivertest.Kho+", idempotency: {}", `path: '/\(.p)', headers: {A: '\(.h)', B: b}, body: .b`)
	base := f.Prepare(t, `{"p": 1, "h": 1, "b": {"x": 1, "y": 2}}`).Hash()
	require.Equal(t, base, f.Prepare(t, `{"b": {"y": 2, "x": 1}, "h": 1, "p": 1, "unsent": 1}`).Hash())
	for _, other := range []string{
		`{"p": 2, "h": 1, "b": {"x": 1, "y": 2}}`, `{"p": 1, "h": 2, "b": {"x": 1, "y": 2}}`,
		`{"p": 1, "h": 1, "b": {"x": 1}}`,
	} {
		require.NotEqual(t, base, f.Prepare(t, other).Hash(), other)
	}
	// Ledgers hold these: the first half of the SHA-256 of "POST https://kho.example/api\r\n\r\n".
	require.Equal(t, "ecd3cc96a71f7570decc307d1c3c26e9", load(t, drivertest.Kho, "method: POST").Prepare(t, `{}`).Hash())
}

func FuzzHTTPHoles(f *testing.F) {
	drivertest.Seed(f)
	c := load(f, drivertest.Kho+"?key=1", `path: '/a/\(.)/b?q=\(.)&like=%\(.)', headers: {X-Note: '\(.)'}, form: {note: .}`)
	f.Fuzz(func(t *testing.T, text string) {
		text = text[:min(len(text), maxURL/10)]
		r, err := destination.Prepare(c.To, c.Step, drivertest.ScopeOf(text))
		if text == "" || text == "." || text == ".." {
			require.Error(t, err)
			return
		}
		require.NoError(t, err)
		request, err := unrepeatable(t.Context(), r.Call.(*Call), destination.Credential{})
		require.NoError(t, err)
		var wire bytes.Buffer
		require.NoError(t, request.Write(&wire))

		got, err := http.ReadRequest(bufio.NewReader(&wire))
		require.NoError(t, err)
		require.Equal(t, "kho.example", got.Host)
		require.Len(t, strings.Split(got.URL.EscapedPath(), "/"), 5)
		require.Equal(t, "/api/a/"+text+"/b", got.URL.Path)
		require.NoError(t, got.ParseForm())
		require.Equal(t, url.Values{"key": {"1"}, "q": {text}, "like": {"%" + text}, "note": {text}}, got.Form)
		require.Equal(t, []string{"Content-Length", "Content-Type", "User-Agent", "X-Note"},
			slices.Sorted(maps.Keys(got.Header)))
	})
}
