//go:build chaos

package chaos

import (
	"fmt"
	"slices"
	"strings"
)

// An edition counts the changes of config. Each one alters every consumer and gate.
type edition int

const (
	// newOrdersOnly is a config that the release of format 1 takes.
	newOrdersOnly edition = iota
	// wholeLives adds corrections, and the shops with items, waits, approvals, a database and a poll.
	wholeLives
	// extended adds a shop and a step.
	extended
)

const (
	bareShop   = "bare"
	sqlShop    = "erp"
	polledShop = "pos"
	// slowShop has orders only while its warehouse hangs.
	slowShop = "slow"
)

var invoicedShops = []string{"hoa-my", "an-nhien"}

// A shop has one flow.
type shop struct {
	name, flow string
	since      edition
	// share weighs its part of the orders.
	share int
}

var shops = []shop{
	{invoicedShops[0], "invoiced", newOrdersOnly, 3},
	{invoicedShops[1], "invoiced", newOrdersOnly, 3},
	{bareShop, "bare", newOrdersOnly, 1},
	{"minh-chau", "stocked", wholeLives, 4},
	{"song-que", "stocked", wholeLives, 3},
	{sqlShop, "sold", wholeLives, 3},
	{polledShop, "polled", wholeLives, 2},
	{slowShop, "invoiced", wholeLives, 0},
	{"late", "stocked", extended, 1},
}

func shopNamed(name string) shop {
	return shops[slices.IndexFunc(shops, func(s shop) bool { return s.name == name })]
}

// stepsOf lists the steps of each flow that write. A step writes to the book that is its name in the plural.
var stepsOf = map[string][]string{
	"invoiced": {"slip", "invoice"},
	"bare":     {"label", "slip"},
	"stocked":  {"slip", "move", "invoice"},
	"sold":     {"sale"},
	"polled":   {"move"},
}

const embedded = "nats: {url: null, replicas: null}"

// In baseConfig, a slip is guarded by a lookup and an invoice by a key. The bare flow has no guard and no correction,
// so its doubts and its edits need a person.
const baseConfig = `
version: 1
nats: {url: "${NATS_URL}", replicas: 3, ack_wait: 4s}
channels:
  it: {type: webhook, url: "${CHANNEL}/it"}
watchdog: {notify: [it], every: 5s}
flows:
  invoiced:
    on: {source: web, events: [orders/create]}
    key: .id
    steps: [{` + slipStep + `}, {` + invoiceStep + `}]
  bare:
    on: {source: web, events: [orders/create]}
    key: .id
    steps: [{` + bareStep + `}]
`

const (
	bareStep    = `name: slip, to: kho, path: /slips, body: {order: .id, items: .line_items}`
	slipStep    = bareStep + `, lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}`
	invoiceStep = `name: invoice, to: ke-toan, path: /invoices, body: {order: .id, slip: $steps.slip.id, items: .line_items}`

	slipCorrections    = `amend: {method: PUT, path: '/slips/\($result.id)'}, undo: {method: DELETE, path: '/slips/\($result.id)'}`
	invoiceCorrections = `amend: {method: PUT, path: '/invoices/\($result.id)'}, undo: {method: DELETE, path: '/invoices/\($result.id)'}`

	moveCall = `path: /moves, lookup: {path: '/moves?order=\(.id)&ref=\($step_key)', found: .slips}`
	moveStep = `name: move, each: '.line_items[]', item_key: $item.sku, to: kho,
        ` + moveCall + `, body: {order: .id, ref: $step_key, sku: $item.sku, quantity: $item.quantity},
        amend: {` + moveCall + `, body: {order: .id, ref: $step_key, sku: $sent.sku, quantity: $item.quantity - $sent.quantity}},
        undo: {` + moveCall + `, body: {order: .id, ref: $step_key, sku: $sent.sku, quantity: 0 - $sent.quantity}}`
)

// In livesConfig, moves and sales are corrected by the difference, so a correction that is lost or made twice shows for good.
const livesConfig = `
flows:
  invoiced:
    steps: [{` + slipStep + `, ` + slipCorrections + `}, {` + invoiceStep + `, ` + invoiceCorrections + `}]
  stocked:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - {` + slipStep + `, ` + slipCorrections + `}
      - {name: boss, when: .on_credit, approve: {text: '\(.name): \([.line_items[].quantity] | add) on credit?'}}
      - {` + moveStep + `}
      - {name: paid, wait: {until: .financial_status == "paid"}}
      - {` + invoiceStep + `}
  sold:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - {name: pause, wait: 500ms}
      - name: sale
        each: .line_items[]
        item_key: $item.sku
        to: erp
        sql: insert into sales values (\(.id), \($step_key), \($item.sku), \($item.quantity))
        amend: {sql: 'insert into sales values (\(.id), \($step_key), \($sent.sku), \($item.quantity - $sent.quantity))'}
        undo: {sql: 'insert into sales values (\(.id), \($step_key), \($sent.sku), \(0 - $sent.quantity))'}
  polled:
    on: {source: pos}
    key: .id
    version: .updated_at
    cancel_when: .cancelled_at != null
    steps: [{` + moveStep + `}]
shops:
  ` + sqlShop + `:
    destinations:
      erp: {type: sql, url: "${ERP_DATABASE}", ` + quickRetries + `}
  ` + polledShop + `:
    sources:
      web: null
      pos: {platform: poll, every: 1s, overlap: 2s, since: "2020-01-01T00:00:00Z", to: pos, path: '/?since=\($from)', items: .orders}
    destinations:
      pos: {type: http, url: "${POS}", ` + quickRetries + `}
  ` + slowShop + `:
    destinations:
      kho: {timeout: "${SLOW_TIMEOUT}", headers: {` + slowHeader + `: "yes"}}
`

// addedStep goes in front of runs that are under way.
const addedStep = `
flows:
  bare:
    steps:
      - {name: label, to: ke-toan, path: /labels, body: {order: .id}, amend: ignore, undo: ignore}
      - {` + bareStep + `}
`

const quickRetries = `timeout: 3s, settle: 2s, retry: {first: 200ms, factor: 2, max: 2s}, breaker: {cooldown: 500ms, max_cooldown: 2s}`

const shopConfig = `
shops:
  %[1]s:
    language: en
    notify: [it]
    intake: 100000/s
    sources: {web: {platform: haravan, secrets: ["${SECRET}-%[1]s"]}}
    flows: [%[2]s]
    destinations:
      kho: {%[3]s}
      ke-toan: {%[3]s, idempotency: {header: Idempotency-Key, window: 24h}}
`

func (e edition) shops() []shop {
	return slices.DeleteFunc(slices.Clone(shops), func(s shop) bool { return s.since > e })
}

func (e edition) layers() []string {
	retries := strings.Replace(quickRetries, "retry: {", fmt.Sprintf("retry: {attempts: %d, ", 7+e%3), 1)
	to := fmt.Sprintf(`type: http, url: "${WAREHOUSE}", concurrency: %d, %s`, 40-8*(e%2), retries)
	all := []string{baseConfig}
	for _, s := range e.shops() {
		all = append(all, fmt.Sprintf(shopConfig, s.name, s.flow, to))
	}
	if e >= wholeLives {
		all = append(all, livesConfig)
	}
	if e >= extended {
		all = append(all, addedStep)
	}
	return all
}
