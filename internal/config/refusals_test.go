package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAVarThatAShopLacksIsRefused(t *testing.T) {
	const vars = "vars: {warehouse: HN01, bank: {code: VCB}, none: null}"
	for _, c := range []struct{ slot, text, want string }{
		{"#step", "body: {w: $vars.warehose}", "did you mean `warehouse`?"},
		{"#step", `body: {w: '$vars["warehose"]'}`, "`$vars.warehose` is not in the `vars` of hoa-my"},
		{"#step", `path: '/\($vars.bank.coed)'`, "did you mean `code`?"},
		{"#step", `headers: {X-A: '\($vars | .branch)'}`, "`$vars.branch // \"\"`"},
		{"#step", `lookup: {path: '/?a=\($vars.warehouse.code)', found: .}`, "`$vars.warehouse.code`"},
		{"#step", "body: {w: '.a // $vars.b'}", "`$vars.b`"},
		{"#flow", "when: '$vars as $v | .total > $v.least'", "`$vars.least`"},
		{"#destination", "success: .code == $vars.ok", "`$vars.ok`"},
		{"#destination", "cost: .n * $vars.price", "`$vars.price`"},
	} {
		assert.Contains(t, onlyProblem(t, edit("#shop", vars, c.slot, c.text)).String(), c.want)
	}
	for _, sound := range []string{
		`$vars.branch // "HN"`, "$vars.branch?", "$vars.bank.code", "$vars.none", "$vars.none.a", "$vars.bank[.name]", "$vars[.name]",
	} {
		load(t, edit("#shop", vars, "#step", "body: {w: '"+sound+"'}"))
	}
}

func TestOnlyTheShopsThatLackAVarAreNamed(t *testing.T) {
	const other = `: {sources: {web: {platform: token, secrets: [s]}}, destinations: {kho: {type: http, url: "https://a.vn"}}, flows: [slip]}`
	problem := onlyProblem(t, edit("#shop", "vars: {w: 1}", "#shops", "a"+other+"\n  b"+other, "#step", "body: {w: $vars.w}"))
	assert.Contains(t, problem.Message, "of a, b, so")
}

func TestANumberInVarsThatCouldBeThousandsIsRefused(t *testing.T) {
	for _, vars := range []string{"{least: 25.000}", "{tiers: [{from: 25.000}]}"} {
		assert.Equal(t, "write 25000 or 25", onlyProblem(t, edit("#shop", "vars: "+vars)).Hint)
	}
	load(t, edit("#shop", `vars: {rate: 1.075, share: 0.100, version: "2.000", least: 25000}`))
}

func TestAKeyThatReadsTheDeliveryIsRefused(t *testing.T) {
	for _, key := range []string{
		"now", `[.id, (now | strftime("%F"))]`, `"\(.id)-\(now)"`, "def t: now; t", "$event.id", `$event["id"]`, `$event."received_at"`,
		"$event | .id", "$event | tojson", "$event as $e | $e.id", "$event as {$id} | $id", ".id // $event.id", "$event[.field]",
		"{$event} | .event.id", "$step_key",
	} {
		assert.Contains(t, onlyProblem(t, edit("key: .id", "key: '"+key+"'")).Hint, "`per_delivery: true`", key)
		load(t, edit("key: .id", "key: '"+key+"'", "#flow", "per_delivery: true"))
	}
	for _, key := range []string{".now", `"now" + .id`, "[.id, $event.type]", "$event as $e | [$e.type, .id]", ".event.id"} {
		load(t, edit("key: .id", "key: '"+key+"'"))
	}
	reconciled := edit("key: .id", "key: $event.id", "#flow", "per_delivery: true\n    reconcile: {source: {to: kho, path: /a, items: .}}")
	assert.Contains(t, onlyProblem(t, reconciled).Message, "cannot be reconciled")
	lark := edit("platform: haravan", "platform: lark", "orders/create", "im.message.receive_v1", "key: .id", "key: .header.event_id")
	assert.Contains(t, onlyProblem(t, lark).Message, "`.header.event_id`")
}

func TestARuleThatCouldBeMisreadIsRefused(t *testing.T) {
	rule := func(is string) string { return edit("#flow", "rules: [{value: .a, is: '"+is+"'}]") }
	assert.Contains(t, onlyProblem(t, rule("required,min=10,max=11")).Hint, "`gte=10,lte=11` for the value, or `min_len=10,max_len=11`")
	assert.Equal(t, "write `lte=500000` or `lte=500`", onlyProblem(t, rule("lte=500.000")).Hint)
	load(t, rule("min_len=10,max_len=11"))
}

// twoShops has hoa-my and la-sen on one platform and one warehouse, unless pairs change that.
func twoShops(lookup string, pairs ...string) string {
	return edit(append([]string{
		"#shop", "vars: {branch: HN, api: v1}", "#step", "lookup: {" + lookup + "}",
		"#shops", `la-sen: {vars: {branch: SG, api: v1}, sources: {web: {platform: haravan, secrets: [other]}}, flows: [slip],` +
			` destinations: {kho: {type: http, url: "https://kho.example.vn/api/"}}}`,
	}, pairs...)...)
}

func TestLookupsThatTwoShopsWouldShareAreRefused(t *testing.T) {
	const byNumber, byID = `path: '/slips?order=\(.number)', found: .slips`, `path: '/slips?order=\(.id)', found: .slips`
	const byKey, laSen = `path: '/slips?order=\($key)', found: .slips`, "platform: haravan, secrets: [other]"
	for name, yaml := range map[string]string{
		"a number":      twoShops(byNumber),
		"in query":      twoShops("query: {order: .number}, found: .slips"),
		"in a body":     twoShops("method: POST, path: /find, body: {order: .number}, found: .slips"),
		"an equal var":  twoShops(`path: '/\($vars.api)/slips?order=\(.number)', found: .slips`),
		"the key":       twoShops(byKey, "key: .id", "key: .number"),
		"part of an id": twoShops(`path: '/slips?order=\(.id % 1000)', found: .slips`),
		"two platforms": twoShops(byID, laSen, "platform: sapo, secrets: [other]"),
		"own servers": twoShops(byID, "platform: haravan", "platform: woocommerce", "platform: haravan", "platform: woocommerce",
			"orders/create", "order.created"),
		"a channel": twoShops(byNumber, "to: kho", "to: shared", "#channels", `shared: {type: http, url: "https://a.vn"}`),
		"two flows": twoShops(byNumber, "flows: [slip],", "flows: [note],", "#flows",
			`note: {on: {source: web, events: [orders/paid]}, key: .id, steps: [{name: a, to: kho, lookup: {path: /slips, query: {order: .name}, found: .slips}}]}`),
	} {
		assert.Contains(t, onlyProblem(t, yaml).Message, "`hoa-my` and `la-sen` would send the same lookup", name)
	}
	for _, yaml := range []string{
		twoShops(byID),
		twoShops(byKey),
		twoShops(`path: '/slips?ref=\($step_key)', found: .slips`),
		twoShops(`path: /slips, found: '.slips | map(select(.ref == $step_key))'`),
		twoShops(`path: '/slips?order=\($shop)-\(.number)', found: .slips`),
		twoShops(`query: {order: '$vars.branch + .number'}, found: .slips`),
		twoShops(byKey, "key: .id", "key: '[$shop, .number]'"),
		twoShops(byNumber, "#destination", "headers: {Authorization: Bearer hoa-my-token}"),
		twoShops(byNumber, "#destination", `oauth2: {token_url: "https://a.vn", client_id: hoa, client_secret: hoa-secret}`),
		twoShops(byNumber, "api/", "la-sen/"),
		twoShops(`path: '/invoices?slip=\($steps.first.id)', found: .invoices`, "    steps:\n", "    steps:\n      - {name: first, to: kho}\n"),
	} {
		load(t, yaml)
	}
}
