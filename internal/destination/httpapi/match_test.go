package httpapi

import (
	"cmp"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
)

// asked gives what a lookup for order 100 makes of a reply: found, absent, unrecognised, weak or no answer.
func asked(t *testing.T, step, body string, header http.Header) string {
	f := load(t, "type: http, url: 'http://kho.example'", step)
	scope := drivertest.ScopeOf(drivertest.Decode(t, `{"id": 100, "name": "#A7", "quantity": 100}`))
	scope.Key = "100"
	_, lookup, err := destination.PrepareStep(f.To, f.Step, scope)
	require.NoError(t, err)
	reply := lookup.Call.(*Call).Classify(&Response{Status: 200, Header: header, Body: drivertest.Decode(t, body), IsJSON: true}, destination.Credential{}, time.Now())
	switch {
	case reply.Outcome != run.OK:
		return "no answer"
	case reply.Result != "":
		return "found"
	case reply.Absence.Unrecognised:
		return "unrecognised"
	case !reply.Absence.Weak.IsZero():
		return "weak"
	}
	return cmp.Or(reply.Absence.Next, "absent")
}

func TestWhichItemsCountWithNoMatch(t *testing.T) {
	const (
		byOrder  = `body: {order: .id, quantity: 1}, lookup: {path: '/s?q=\(.id)', found: .}`
		byNote   = `body: {note: '"Đơn \(.id) (web)"'}, lookup: {path: '/s?q=\(.id)', found: .}`
		byForm   = `form: {order: .id}, lookup: {query: {q: .id, limit: 5, shop: $shop // "x"}, found: .}`
		byBoth   = `body: {}, lookup: {path: '/s?q=\(.id)&name=\(.name)', found: .}`
		byKey    = `body: {}, lookup: {path: /s, found: .}`
		byStep   = `body: {}, lookup: {path: '/s?ref=\($step_key)', found: .}`
		inQuery  = `body: {input: {ref: .id}}, lookup: {method: POST, path: /graphql, body: {query: '"{s(q: \"ref:\(.id)\")}"'}, found: .}`
		twoWays  = `body: {order: .id, quantity: .quantity}, lookup: {path: '/s?q=\(.id)', found: .}`
		byChance = `body: {ref: '"HD-\(.id)"', branch: 100}, lookup: {path: '/s?q=\(.id)', found: .}`
		withNote = `body: {order: .id, note: '"Đơn \(.id)"'}, lookup: {path: '/s?q=\(.id)', found: .}`
		inRows   = `body: {rows: '[{order: .id, n: 100}, {order: .id, n: 2}]'}, lookup: {path: '/s?q=\(.id)', found: .}`
		formJSON = `form: {data: {order: .id}}, lookup: {path: '/s?q=\(.id)', found: .}`
		inXML    = `headers: {Content-Type: text/xml}, raw: '<s ref="\(.id)"><order>\(.id)</order></s>', lookup: {path: '/s?q=\(.id)', found: .}`
		prefixed = `body: {ref: '"HD-\(.id)"'}, lookup: {path: '/s?q=HD-\(.id)', found: .}`
	)
	for _, c := range []struct{ step, own, others string }{
		{byOrder, `{"order":100} {"order":"100"} {"Order":100.0} {"order":"#100"} {"ref":"HD-100"} 100 {"a":[{"b":100}]} {"order":{"id":100}}`,
			`{"order":1001} {"order":"2100"} {"order":"100-2"} {"order":100.5} {"order":"100A"} {"ref":"2/100"} {"total":"1,100"} {"total":"100,000"}
			{"id":100,"order":1001} {"id":100,"order":null} {"id":100,"fields":{"order":7}} {"id":"PX1"} true ""`},
		{byNote, `{"note":"đơn\u0020100\u0020(web)"}`, `{"id":100,"note":"Đơn\u00201001\u0020(web)"}`},
		{byForm, `{"order":"100"}`, `{"order":"1001","id":100}`},
		{byBoth, `{"a":100,"b":"#a7"}`, `{"a":100,"b":"#A8"} {"a":1,"b":"#A7"}`},
		{byKey, `{"order":100}`, `{"order":1001}`},
		{byStep, `{"ref":"` + strings.ToUpper(drivertest.StepKey) + `"}`, `{"order":100}`},
		{inQuery, `{"node":{"ref":"100"}}`, `{"node":{"id":100,"ref":"1001"}}`},
		{twoWays, `{"order":100,"quantity":100}`, `{"order":1001,"quantity":100}`},
		{byChance, `{"ref":"HD-100","branch":100}`, `{"ref":"HD-1001","branch":100}`},
		{withNote, `{"order":100,"note":"gấp"} {"order":100,"note":null}`, `{"order":1001}`},
		{inRows, `{"order":100,"n":2}`, `{"order":1001,"n":100}`},
		{formJSON, `{"order":100}`, `{"id":100,"order":1001}`},
		{inXML, `{"order":100} {"ref":100}`, `{"id":100,"order":1001} {"id":100,"ref":1001}`},
		{prefixed, `{"ref":"HD-100"}`, `{"ref":"TH-100"}`},
	} {
		for item := range strings.FieldsSeq(c.own) {
			assert.Equal(t, "found", asked(t, c.step, `[{"order":5,"ref":5}, `+item+`]`, nil), "%s in %s", item, c.step)
		}
		for item := range strings.FieldsSeq(c.others) {
			assert.Equal(t, "unrecognised", asked(t, c.step, "["+item+"]", nil), "%s in %s", item, c.step)
		}
	}
}

func TestALaterPageThatIsMissingIsNotTheLast(t *testing.T) {
	f := load(t, "type: http, url: 'http://kho.example'", `lookup: {path: /s, found: .slips, next: .next, not_found: [404]}`)
	_, first, err := destination.PrepareStep(f.To, f.Step, drivertest.ScopeOf(drivertest.Decode(t, `{"id": 100}`)))
	require.NoError(t, err)
	second, err := first.Page("/api/s?page=2")
	require.NoError(t, err)
	missing := &Response{Status: http.StatusNotFound, Body: drivertest.Decode(t, `{"message":"no route"}`), IsJSON: true}
	require.Zero(t, first.Call.(*Call).Classify(missing, destination.Credential{}, time.Now()).Absence.Weak)
	require.Contains(t, second.Call.(*Call).Classify(missing, destination.Credential{}, time.Now()).Absence.Weak.String(), "`next: .next`")
}

func TestMatchAndNext(t *testing.T) {
	const (
		matching = `lookup: {path: /s, found: .slips, match: .order == $record.id}`
		paging   = `lookup: {path: /s, found: .slips, match: .order == $record.id, next: .next}`
	)
	for _, c := range []struct{ step, body, want string }{
		{matching, `{"slips":[{"order":1001},{"order":100}]}`, "found"},
		{matching, `{"slips":[{"order":"100"}]}`, "found"},
		{matching, `{"slips":[{"order":1001},{"order":null},null]}`, "absent"},
		{matching, `{"slips":[{"Order":100}]}`, "no answer"},
		{matching, `{"slips":["PX1"]}`, "no answer"},
		{matching, `{"slips":[{"id":1},{"order":100}]}`, "found"},
		{`lookup: {path: /s, found: .slips, match: true}`, `{"slips":[{"id":1}]}`, "found"},
		{`lookup: {path: /s, found: '[.]', match: true}`, `{"data":null}`, "absent"},
		{matching, `{"success":false,"slips":[]}`, "no answer"},
		{"success: true, " + matching, `{"error":"busy","slips":[]}`, "weak"},
		{`lookup: {path: /s, found: .slips, success: true}`, `{"error":"none found","slips":[]}`, "absent"},
		{matching, `{"slips":[{"order":1}],"has_more":true}`, "weak"},
		{matching, `{"slips":[{"order":1}],"meta":{"total":2}}`, "weak"},
		{matching, `{"slips":[{"order":1}],"total":1,"next":null}`, "absent"},
		{matching, `{"slips":[],"total":90,"next":"cursor"}`, "absent"},
		{paging, `{"slips":[{"order":1}],"next":"?page=2"}`, "/s?page=2"},
		{paging, `{"slips":[{"order":1}],"total":2,"next":null}`, "absent"},
		{paging, `{"slips":[{"order":1}]}`, "absent"},
		{paging, `{"slips":[{"order":1}],"next_page":"?page=2"}`, "weak"},
		{matching, `{"slips":[{"order":1}],"@odata.nextLink":"?skip=1"}`, "weak"},
		{`lookup: {path: /s, found: .data.slips.nodes, match: .order == $record.id}`,
			`{"data":{"slips":{"nodes":[{"order":1}],"pageInfo":{"hasNextPage":true}}}}`, "weak"},
		{paging, `{"slips":[],"next":"http://other.example/s"}`, "no answer"},
		{paging, `{"slips":[],"next":2}`, "no answer"},
	} {
		assert.Equal(t, c.want, asked(t, c.step, c.body, nil), c.body)
	}
	assert.Equal(t, "weak", asked(t, matching, `{"slips":[{"order":1}]}`, http.Header{"Link": {`</s?page=2>; rel="next"`}}))
}
