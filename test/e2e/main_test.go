// Package e2e tests the built binary from outside. Writes are counted at the warehouse, never in the ledger.
package e2e

import (
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// Layers of config, to lay over rig.Shop.
const (
	// quick shortens every wait but the timeout, which a slow machine must not reach by accident.
	quick = `
nats: {ack_wait: 1s}
watchdog: {every: 300ms}
shops:
  hoa-my:
    destinations:
      kho:
        settle: 300ms
        retry: {first: 100ms, factor: 2, max: 500ms}
        breaker: {cooldown: 300ms, max_cooldown: 1s}
`
	withLookup = `
flows:
  stock-slip:
    steps:
      - name: slip
        to: kho
        path: /slips
        body: {order: .id}
        lookup: {path: '/slips?order=\(.id)', found: .slips, first: false}
`
	// threeSteps has no lookup, so only the ledger keeps a step from running again.
	threeSteps = `
flows:
  stock-slip:
    steps:
      - {name: reserve, to: kho, path: /reservations, body: {order: .id}}
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
      - {name: invoice, to: kho, path: /invoices, body: {order: .id, slip: $steps.slip.id}}
`
	// secondShop runs the same flow against a warehouse of its own.
	secondShop = `
shops:
  an-nhien:
    sources: {web: {platform: haravan, secrets: ["${SECRET}"]}}
    destinations: {kho: {type: http, url: "${SECOND_WAREHOUSE}"}}
    flows: [stock-slip]
`
)

const (
	kho  = "/shops/hoa-my/destinations/kho"
	note = `{"note": "checked with the warehouse"}`
)

var (
	shortTimeout = rig.Kho("timeout: 2s")
	order        = standin.NewOrder(1)
)

// alone returns a site for one process, on the embedded server.
func alone(t *testing.T, layers ...string) *rig.Site {
	t.Parallel()
	return rig.New(t, append([]string{rig.Shop, quick}, layers...)...)
}

// split returns a site on an outside server, with every service running but the writer.
func split(t *testing.T, layers ...string) *rig.Site {
	t.Parallel()
	site := rig.NewSplit(t, append([]string{rig.Shop, quick}, layers...)...)
	site.Serve("receiver", "classifier", "watchdog", "console")
	return site
}

// shutBy reports whether the status gives this reason for a gate to be shut.
func shutBy(site *rig.Site, kind string) bool {
	return regexp.MustCompile(`"kind":\s*"` + kind + `"`).MatchString(site.Get("/status"))
}

// posts counts the requests to write the order in each book of threeSteps.
func posts(site *rig.Site) []int {
	w := site.Warehouse
	return []int{rig.Posts(w, "reservations", "1"), rig.Posts(w, "slips", "1"), rig.Posts(w, "invoices", "1")}
}

// only gives one book's writes a fault.
func only(book string, fault standin.Fault) standin.Script {
	return func(r standin.Request) standin.Fault {
		if r.Writes() && r.Book == book {
			return fault
		}
		return nil
	}
}

// held serves a request once release is called.
func held() (fault standin.Fault, release func()) {
	released := make(chan struct{})
	return func(x *standin.Exchange) {
		select {
		case <-released:
			standin.Serve(x)
		case <-x.Gone:
		}
	}, sync.OnceFunc(func() { close(released) })
}

// together runs do n times at once.
func together[T any](n int, do func(i int) T) []T {
	results, start := make([]T, n), make(chan struct{})
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() {
			<-start
			results[i] = do(i)
		})
	}
	close(start)
	group.Wait()
	return results
}

var refusal = standin.Reject(http.StatusUnprocessableEntity, "no such product")
