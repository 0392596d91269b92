//go:build chaos

package chaos

import (
	"fmt"
	"hash/fnv"
	"net/http"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

// Most shops write a slip, guarded by a lookup, and then an invoice, guarded by a key. The bare shop's slip has
// neither, so its doubts need a person.
const (
	bareShop = "bare"
	// lateShop comes with the first change of config.
	lateShop = "late"
)

var guardedShops = []string{"hoa-my", "an-nhien", "minh-chau", "song-que"}

const baseConfig = `
version: 1
nats: {url: "${NATS_URL}", replicas: 3, ack_wait: 4s}
channels:
  it: {type: webhook, url: "${CHANNEL}/it"}
watchdog: {notify: [it], every: 5s}
flows:
  guarded:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - name: slip
        to: kho
        path: /slips
        body: {order: .id}
        lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}
      - {name: invoice, to: ke-toan, path: /invoices, body: {order: .id, slip: $steps.slip.id}}
  bare:
    on: {source: web, events: [orders/create]}
    key: .id
    steps:
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
`

const shopConfig = `
shops:
  %[1]s:
    notify: [it]
    intake: 100000/s
    sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}
    flows: [%[2]s]
    destinations:
      kho: {%[3]s}
      ke-toan: {%[3]s, idempotency: {header: Idempotency-Key, window: 24h}}
`

const destinationConfig = `type: http, url: "${WAREHOUSE}", timeout: 3s, settle: 2s, concurrency: %d, ` +
	`retry: {attempts: %d, first: 200ms, factor: 2, max: 2s}, breaker: {cooldown: 500ms, max_cooldown: 2s}`

// addedStep goes in front of runs that are under way.
const addedStep = `
flows:
  bare:
    steps:
      - {name: label, to: ke-toan, path: /labels, body: {order: .id}}
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
`

// layers is the config after so many changes. Each one alters every consumer and gate.
func layers(changes int) []string {
	to := fmt.Sprintf(destinationConfig, 32+8*(changes%2), 7+changes%3)
	all := []string{baseConfig, fmt.Sprintf(shopConfig, bareShop, "bare", to)}
	for _, shop := range guardedShops {
		all = append(all, fmt.Sprintf(shopConfig, shop, "guarded", to))
	}
	if changes > 0 {
		all = append(all, fmt.Sprintf(shopConfig, lateShop, "guarded", to), addedStep)
	}
	return all
}

// flaky spoils about one request in forty. The seed and the request decide which, whatever the timing.
func flaky(seed uint64) standin.Script {
	return func(r standin.Request) standin.Fault {
		hash := fnv.New64()
		fmt.Fprint(hash, r.Nth, r.Order, r.Method, r.Book, seed)
		switch lot := hash.Sum64() % 997; {
		case lot < 12:
			return standin.Status(http.StatusServiceUnavailable)
		case lot < 13:
			return rig.Throttle("0.1")
		case !r.Writes():
			return nil
		case lot < 20:
			return standin.Commit(standin.Reset)
		case lot < 22:
			return standin.Reset
		case lot < 26:
			return standin.Commit(rig.Hang)
		}
		return nil
	}
}
