package httpapi

import (
	"encoding/csv"
	"encoding/xml"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
	"github.com/motlan/motlan/internal/expr"
)

func TestQueryAndURI(t *testing.T) {
	const record = `{"id": 7, "name": "Lê & An", "skus": ["A", "B 1"], "none": [], "lines": [{"sku": "A"}]}`
	for step, want := range map[string]string{
		`query: {sku: .skus, order: .id, none: .none}`: "?order=7&sku=A&sku=B%201",
		`path: '/x?a=\(.id)', query: {q: .name}`:       "/x?a=7&q=L%C3%AA%20%26%20An",
		`path: '/x?', query: '{"a&b": "%41"}'`:         "/x?a%26b=%2541",
		`path: /x, query: {none: .none}`:               "/x",
		`query: {"l[]": .lines, f: {id: .id}}`:         "?f=%7B%22id%22%3A7%7D&l%5B0%5D%5Bsku%5D=A",
		`query: {q: .name | @uri}`:                     "?q=L%C3%AA%20%26%20An",
		`path: '/\(.name | @uri)?q=\(.name|@uri )'`:    "/L%C3%AA%20%26%20An?q=L%C3%AA%20%26%20An",
		`path: '?s=\(.skus | tojson)'`:                 "?s=%5B%22A%22%2C%22B%201%22%5D",
	} {
		require.Equal(t, "https://kho.example/api"+want, load(t, drivertest.Kho, step).Prepare(t, record).Preview().URL, step)
	}
}

func TestTheOldFormsStopTheRun(t *testing.T) {
	record := drivertest.Decode(t, `{"skus": ["A"], "xml": "<a/>", "type": "application/yaml", "null": null, "odd": [{"a]b": 1}]}`)
	for step, want := range map[string]string{
		`path: '?sku=\(.skus)'`:                                  "write query: {sku:",
		`path: '/\(.skus)'`:                                      "is a list",
		`body: .xml, headers: {content-type: text/plain}`:        "raw: '<order>",
		`raw: 'a: \(.xml)', headers: {Content-Type: '\(.type)'}`: "cannot escape",
		`query: {note: .null}`:                                   "`note` is null",
		`form: {"l[]": .odd}`:                                    "holds [ or ]",
	} {
		f := load(t, drivertest.Kho, step)
		_, err := destination.Prepare(f.To, f.Step, drivertest.ScopeOf(record))
		require.ErrorContains(t, err, want, step)
	}
}

func TestALookupStopsAtAnEmptyValue(t *testing.T) {
	ask := func(lookup, record string) error {
		f := load(t, drivertest.Kho, "lookup: {found: .slips, "+lookup+"}")
		_, _, err := destination.PrepareStep(f.To, f.Step, drivertest.ScopeOf(drivertest.Decode(t, record)))
		return err
	}
	for _, lookup := range []string{
		`path: '/slips?order=\(.ref)'`, `path: '/slips/HD-\(.ref | @uri)'`, `query: {order: .ref}`,
		`query: {order: '"HD-\(.ref)"', cursor: '""'}`, `query: '{ref}'`, `query: {order: .ref | tostring}`,
		`method: POST, path: /find, body: {filter: {order: .ref}, cursor: null, options: {}, tags: []}`,
		`method: POST, path: /find, body: '. as $o | {domain: [["ref", "=", $o.ref], null], cursor: null, text: ""}'`,
		`method: POST, path: /find, body: {refs: '[.ref]'}`,
	} {
		for _, empty := range []string{`null`, `""`, `" \t"`, `"\u00a0\u200b"`, `[]`, `["A", ""]`} {
			require.ErrorContains(t, ask(lookup, `{"ref": `+empty+`}`), "is null or empty", "%s over %s", lookup, empty)
		}
		for _, sound := range []string{`0`, `"A"`, `false`} {
			require.NoError(t, ask(lookup, `{"ref": `+sound+`}`), "%s over %s", lookup, sound)
		}
	}
	require.ErrorContains(t, ask(`query: {sku: '[.lines[].sku]'}`, `{"lines": []}`), "is null or empty")
}

func TestFormWithObjects(t *testing.T) {
	body := func(form, record string) string {
		return strings.NewReplacer("%5B", "[", "%5D", "]").Replace(string(load(t, drivertest.Kho, "form: "+form).Prepare(t, record).Preview().Body))
	}
	require.Equal(t, "lines[0][sku]=A+1&lines[0][tags][0]=x&lines[1][note]=&lines[1][sku]=B&sku[]=A+1&sku[]=B",
		body(`{"lines[]": .lines, "sku[]": '[.lines[].sku]'}`, `{"lines": [{"sku": "A 1", "tags": ["x"]}, {"sku": "B", "note": null}]}`))
	require.Contains(t, body(`{"l[]": '[range(11) | {n: .}]'}`, `{}`), "l[9][n]=9&l[10][n]=10")
}

func TestRawKeepsTextAsText(t *testing.T) {
	as := func(contentType, raw, text string) *destination.Request {
		step := "raw: '" + raw + "', headers: {Content-Type: '" + contentType + "'}"
		return load(t, drivertest.Kho, step).Prepare(t, expr.Encode(map[string]any{"a": text, "list": []any{text, text}}))
	}
	for _, text := range []string{`Lê & "An" <b>'`, "]]><x/>", "a]]", ">", "a,b;c\nd", "&amp;"} {
		var got struct {
			Attribute string   `xml:"a,attr"`
			Texts     []string `xml:"t"`
		}
		r := as("application/soap+xml; charset=UTF-8", `<o a="\(.a)"><t>\(.a)</t><t><![CDATA[\(.a)\(.a)>]]></t><t>\(.a | @html)</t>`+
			`\(.list | map(@html "<t>\(.)</t>") | join(""))</o>`, text)
		require.NoError(t, xml.Unmarshal(r.Preview().Body, &got), "%s", r.Preview().Body)
		require.Equal(t, text, got.Attribute)
		require.Equal(t, []string{text, text + text + ">", text, text, text}, got.Texts)

		row, err := csv.NewReader(strings.NewReader(string(as("text/csv", `\(.a),"x\(.a)",\(.list | @csv)`, text).Preview().Body))).Read()
		require.NoError(t, err)
		require.Equal(t, []string{text, "x" + text, text, text}, row)

		require.Equal(t, "= "+text, string(as("text/plain", `= \(.a)`, text).Preview().Body))
	}
	require.Equal(t, "<t>\uFFFD</t>", string(as("text/xml", `<t>\(.a)</t>`, "\x01").Preview().Body))
	require.Equal(t, "text/plain; charset=utf-8", load(t, drivertest.Kho, "raw: ping").Prepare(t, `{}`).Preview().Header.Get("Content-Type"))
}

func TestHeadersAreSentAsTypedAndOnce(t *testing.T) {
	typed := load(t, drivertest.Kho+", headers: {appKey: a, x-shop: a, X-TOKEN: a, user-agent: me}, idempotency: {header: requestID}",
		"body: .id, headers: {X-SHOP: b, RequestId: b, content-type: application/json}").Prepare(t, `{"id": 1}`)
	require.Equal(t, http.Header{
		"appKey": {"a"}, "X-SHOP": {"b"}, "x-token": {"t"}, "requestID": {drivertest.StepKey}, "content-type": {"application/json"},
		"user-agent": {"me"}, "User-Agent": {""},
	}, typed.Call.(*Call).wireHeader(destination.Credential{Header: "x-token", Value: "t"}))

	canonical := load(t, drivertest.Kho+", headers: {Appkey: a, X-Shop: b, X-Token: a, User-Agent: me}, idempotency: {header: Requestid}",
		"body: .id").Prepare(t, `{"id": 1}`)
	require.Equal(t, canonical.Hash(), typed.Hash())
}
