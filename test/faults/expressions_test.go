package faults_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// textualOrder is an order as Shopify and WooCommerce send one: its amounts are text.
const textualOrder = `{"id": %d, "note": %q, "big_id": 820982911946154508, "total": "300000", "price": "90000.00", "fee": "15000",
	"phone": 912345678, "mobile": "912345678", "name": "Mai", "dotted": "500.000", "customer": null, "vat": "False", "zero": 0,
	"tags": ["void", "vip"], "line_items": [{"sku": "A", "price": "90000", "free": true}, {"sku": "B", "price": "150000"}],
	"at": "2027-03-31T18:30:05.123Z", "seconds": 1806517805, "millis": 1806517805123}`

// A meaning is a flow, and what one textualOrder comes to in it.
type meaning struct {
	flow  string // its other keys
	first string // a step before the one that is judged
	step  string // the judged step's other keys
	sent  string // the body that the destination gets; if empty, it gets none
	dead  string // part of the reason, if the run stops
}

func TestWhatExpressionsSend(t *testing.T) {
	t.Parallel()
	value := func(source string) string { return fmt.Sprintf("body: {v: '%s'}", source) }
	cases := map[string]meaning{
		"text-against-number": {step: value(`.total > 500000`), sent: `{"v":false}`},
		"text-times-number":   {step: value(`.total * 2`), sent: `{"v":600000}`},
		"text-equals-number":  {step: value(`.total == 300000`), sent: `{"v":true}`},
		"threshold-from-env":  {step: value(`600000 > $vars.limit`), sent: `{"v":true}`},
		"word-times-number":   {step: value(`.name * 2`), dead: "text that is not one"},
		"word-against-number": {step: value(`.name > 2`), dead: "text that is not one"},
		"two-texts-ordered":   {step: value(`.price > "500000"`), sent: `{"v":false}`},
		"two-texts-added":     {step: value(`.price + .fee`), dead: `"\(.a)\(.b)"`},
		"typed-text-joined":   {step: value(`"84" + .mobile`), sent: `{"v":"84912345678"}`},
		"typed-text-number":   {step: value(`"84" + .phone`), dead: "To join them"},
		"add-texts":           {step: value(`[.line_items[].price] | add`), dead: "map(tonumber) | add"},
		"max-of-texts":        {step: value(`[.line_items[].price] | max`), sent: `{"v":"150000"}`},
		"decimals":            {step: value(`[450000 * 1.1, (19.99 * 100 | floor), (.big_id | round)]`), sent: `{"v":[495000,1999,820982911946154508]}`},
		"dotted-text":         {step: value(`.dotted | tonumber`), dead: "two ways"},

		"local-date":   {step: value(`.seconds | strflocaltime("%d/%m")`), sent: `{"v":"01/04"}`},
		"fraction":     {step: value(`[(.at | fromdate | todate), ($event.received_at | fromdate > 0)]`), sent: `{"v":["2027-03-31T18:30:05Z",true]}`},
		"no-such-day":  {step: value(`"31/02/2027" | strptime("%d/%m/%Y") | todate`), dead: "its month does not have"},
		"milliseconds": {step: value(`.millis | todate`), dead: "/ 1000"},

		"step-when-false":   {step: "when: .vat, body: {}"},
		"cancel-when-zero":  {flow: "cancel_when: .zero", step: "body: {}", sent: `{}`},
		"rule-false":        {flow: "rules: [{check: .vat, message: no VAT}]", step: "body: {}", dead: "no VAT"},
		"when-both":         {step: `when: '.tags[] == "void"', body: {}`, dead: "| any"},
		"cancel-when-both":  {flow: `cancel_when: '.tags[] == "void"'`, step: "body: {}", dead: "| any"},
		"rule-for-each-tag": {flow: `rules: [{check: '.tags[] != "void"', message: void}]`, step: "body: {}", dead: "void"},

		"absent-in-body":   {step: value(`.total_prise`), dead: "`.total_prise?`"},
		"absent-in-line":   {step: value(`.line_items | map({sku, p: .prise})`), dead: "`.prise?`"},
		"absent-in-form":   {step: "form: {v: .total_prise}", dead: "`.total_prise?`"},
		"absent-in-header": {step: `headers: {X-Total: '\(.total_prise)'}, body: {}`, dead: "`.total_prise?`"},
		"absence-allowed": {
			step: value(`[.gift?, .gift // "", .customer.name, if .gift then 1 else 2 end, (.line_items[] | select(.free).sku)]`),
			sent: `{"v":[null,"",null,2,"A"]}`,
		},
		"no-value":         {step: "body: {a: .gift // empty, b: [select(.gift), 1], c: .gift?}", sent: `{"b":[1],"c":null}`},
		"no-result":        {first: "path: /empty, body: {}", step: value(`$steps.first.id`), dead: "result"},
		"no-result-to-ask": {first: "path: /empty, body: {}", step: "when: $steps.first.id, body: {}", dead: "result"},
		"skipped-step":     {first: "path: /empty, when: false, body: {}", step: value(`$steps.first.id`), sent: `{"v":null}`},
	}

	bodies := map[string][]string{}
	books := openOutsider(t, func(r *http.Request, body string) (int, string) {
		if r.URL.Path == "/empty" {
			return http.StatusOK, ""
		}
		bodies[r.URL.Path[1:]] = append(bodies[r.URL.Path[1:]], body)
		return http.StatusOK, `{"id": 1}`
	})
	var names, flows []string
	for name, c := range cases {
		steps := fmt.Sprintf("{name: write, to: books, path: /%s, %s}", name, c.step)
		if c.first != "" {
			steps = "{name: first, to: books, " + c.first + "}, " + steps
		}
		names = append(names, name)
		flows = append(flows, fmt.Sprintf(`%s: {on: {source: web, events: [orders/create], updates: [orders/cancelled]},
			when: '.note == "%[1]s"', key: .note, steps: [%s], %s}`, name, steps, c.flow))
	}
	site := rig.New(t, rig.Shop, destinationLayer("books", "type: http, url: '%s'", books.URL), fmt.Sprintf(
		"{shops: {hoa-my: {vars: {limit: '${LIMIT}'}, flows: [%s]}}, flows: {stock-slip: null, %s}}",
		strings.Join(names, ", "), strings.ReplaceAll(strings.Join(flows, ", "), "\n\t\t\t", " ")))
	site.Env = append(site.Env, "LIMIT=500000", "TZ=UTC")
	site.Serve()
	for i, name := range names {
		site.Send(standin.Webhook{Topic: "orders/create", Body: fmt.Appendf(nil, textualOrder, i+1, name)})
	}
	site.AwaitIdle()
	runs := map[string]rig.Run{}
	site.Await("each flow's run to end", func() bool {
		for _, run := range site.Runs("") {
			if run.Key == run.Flow && (run.State == "done" || run.State == "dead" || run.State == "closed") {
				runs[run.Flow] = run
			}
		}
		return len(runs) == len(cases)
	})

	books.mu.Lock()
	defer books.mu.Unlock()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.sent, strings.Join(bodies[name], " and "))
			assert.Equal(t, c.dead != "", runs[name].State == "dead", runs[name].Reason)
			assert.Contains(t, runs[name].Reason, c.dead)
		})
	}
}

func TestAFlowsWhenIsFalseForFalseAsText(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, "flows: {stock-slip: {when: .paid}}")
	site.Serve()
	for i, paid := range []string{`"false"`, `"FALSE"`, `"0"`, `0`, `""`, `"true"`} {
		site.Send(standin.Webhook{Topic: "orders/create", Body: fmt.Appendf(nil, `{"id": %d, "paid": %s}`, i+1, paid)})
	}
	site.RequireOnce(6, 6)
	require.Equal(t, 1, rig.TotalSlips(site.Warehouse))
}

func TestOrdersWithoutANumberShareNoKey(t *testing.T) {
	t.Parallel()
	keys := []string{`"HD-\(.number)"`, `"HD-" + .number`, `.number | tostring`, `["HD", .number] | join("-")`}
	var names, flows []string
	for i, key := range keys {
		names = append(names, fmt.Sprint("flow-", i))
		flows = append(flows, fmt.Sprintf(
			"%s: {on: {source: web, events: [orders/create]}, key: '%s', steps: [{name: slip, to: kho, path: /slips, body: {order: .id}}]}",
			names[i], key))
	}
	site := rig.New(t, rig.Shop, fmt.Sprintf("{shops: {hoa-my: {flows: [%s]}}, flows: {stock-slip: null, %s}}",
		strings.Join(names, ", "), strings.Join(flows, ", ")))
	site.Serve()
	for _, order := range []string{`{"id": 1}`, `{"id": 2, "number": null}`, `{"id": 3}`, `{"id": 4, "number": "4"}`} {
		site.Send(standin.Webhook{Topic: "orders/create", Body: []byte(order)})
	}
	site.AwaitIdle()
	require.Equal(t, len(keys), rig.TotalSlips(site.Warehouse), "only order 4 has a key")
	for _, run := range site.AwaitRuns("state=dead", 3*len(keys)) {
		require.Contains(t, run.Reason, "`.number` is absent or null")
	}
}

func TestTypedKeysAreOneWithNormalize(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, "flows: {stock-slip: {key: .code | normalize}}")
	site.Serve()
	for i, code := range []string{"ĐỀ-01", " đe\u0302\u0300-01 ", "Đề-01\u00a0"} {
		site.Send(standin.Webhook{Topic: "orders/create", Body: fmt.Appendf(nil, `{"id": %d, "code": "%s"}`, i+1, code)})
	}
	site.AwaitIdle()
	require.Equal(t, 1, rig.TotalSlips(site.Warehouse))
}

func TestCheckRefusesExpressionsThatMislead(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	for step, hint := range map[string]string{
		`when: .total > 500.000`:                                 "write 500000 if the dot marks thousands, or 500 if",
		`body: {vat: .vat // true}`:                              "`.vat != false`",
		`body: {note: '"Đơn {{ $json.name }}"'}`:                 `\(.name)`,
		`headers: {X-Order: '{{1.id}}'}`:                         `write {\("{") for {{`,
		`body: {day: '.at + 7 * 3600 | strflocaltime("%d/%m")'}`: "remove the offset",
	} {
		t.Run(step, func(t *testing.T) {
			site.Configure("flows: {stock-slip: {steps: [{name: slip, to: kho, path: /slips, " + step + "}]}}")
			out, err := site.Motlan("check")
			require.Error(t, err, out)
			require.Contains(t, out, hint)
		})
	}
}

func TestTryFindsAMisspeltResultOnlyWhereThereIsAnExample(t *testing.T) {
	t.Parallel()
	steps := func(example string) string {
		return `flows: {stock-slip: {steps: [
      {name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}` + example + `},
      {name: note, to: kho, path: /notes, body: {slip: $steps.slip.code}, repeatable: true}]}}`
	}
	site := rig.New(t, rig.Shop, steps(""))
	site.WriteFile("order.json", `{"id": 7, "name": "#7"}`)
	for _, command := range []string{"try", "drill"} {
		site.MustRun(command, "stock-slip", "order.json")
	}

	site.Configure(steps(", example: {id: 1}"))
	out, _ := site.Motlan("try", "stock-slip", "order.json")
	require.Contains(t, out, "`$steps.slip.code` is absent")
}
