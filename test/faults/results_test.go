package faults_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/test/internal/rig"
)

const invoiceOfSlip = `{name: invoice, to: kho, path: /invoices, body: {order: .id, slip: $steps.slip.id}}`

// written returns the bodies that were posted to a book for an order.
func written(site *rig.Site, book, order string) (bodies []string) {
	for _, r := range site.Warehouse.Requests() {
		if r.Writes() && r.Book == book && r.Order == order {
			bodies = append(bodies, r.Body)
		}
	}
	return bodies
}

func TestAReadInTextIsKeptWhole(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, flowsByNote(map[string]string{"csv": `{name: list, to: kho, method: GET, path: /list},
		{name: slip, to: kho, path: /slips, body: {order: .id, rows: '$steps.list | split("\n") | length'}}`}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Book == "list" {
			return rig.Reply(http.StatusOK, strings.Repeat("SON-01,250\n", 200), "Content-Type: text/csv")
		}
		return nil
	})
	site.Serve()
	site.Send(orderNoted(1, "csv"))
	requireEnd(t, site, 1, "done", 1)
	require.Equal(t, []string{`{"order":1,"rows":200}`}, written(site, "slips", "1"))
}

func TestAMissingReplyIsNeverSentAsNull(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, flowsByNote(map[string]string{
		"plain": plainSlip + ", " + invoiceOfSlip,
		"lookup": `{name: slip, to: kho, path: /slips, body: {order: .id}, lookup: {path: '/slips?order=\(.id)', found: .slips}}, ` +
			invoiceOfSlip,
		"asks":     plainSlip + `, {name: invoice, when: $steps.slip.id != null, to: kho, path: /invoices, body: {order: .id}}`,
		"optional": plainSlip + `, {name: invoice, to: kho, path: /invoices, body: {order: .id, slip: '$steps.slip.id?'}}`,
	}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		switch {
		case r.Book != "slips" || !r.Writes():
			return nil
		case r.Order == "2":
			return standin.Commit(rig.Reply(http.StatusOK, fmt.Sprintf(`{"id":"PK","pad":%q}`, strings.Repeat("x", 1<<20))))
		}
		return standin.Commit(rig.Reply(http.StatusNoContent, ""))
	})
	site.Serve()
	for i, flow := range []string{"plain", "plain", "asks", "lookup", "optional"} {
		site.Send(orderNoted(int64(i+1), flow))
	}
	for id := 1; id <= 3; id++ {
		require.Contains(t, requireEnd(t, site, id, "config", 1).Reason, "$steps.slip.id")
		require.Empty(t, written(site, "invoices", fmt.Sprint(id)))
	}
	requireEnd(t, site, 4, "done", 1)
	require.Equal(t, []string{`{"order":4,"slip":"` + site.Warehouse.Slips("slips", "4")[0].ID + `"}`}, written(site, "invoices", "4"))
	requireEnd(t, site, 5, "done", 1)

	site.MustRun("confirm", "1", "--result", `{"id": "PK-by-hand"}`)
	site.AwaitState("1", "done")
	require.Equal(t, []string{`{"order":1,"slip":"PK-by-hand"}`}, written(site, "invoices", "1"))
	require.Len(t, site.Warehouse.Slips("slips", "1"), 1)
}

func TestConfirmingAsksForTheResultThatALaterStepNeeds(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, rig.Kho(shortDoubt), flowsByNote(map[string]string{"plain": plainSlip + ", " + invoiceOfSlip}))
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Book == "slips" {
			return standin.Commit(standin.Reset)
		}
		return nil
	})
	site.Serve()
	site.Send(orderNoted(1, "plain"))
	requireEnd(t, site, 1, "unknown", 1)
	for _, args := range [][]string{{"confirm", "1"}, {"confirm", "1", "--result", `{"code": "PK-1"}`}} {
		out, err := site.Motlan(args...)
		require.Error(t, err)
		require.Contains(t, out, `--result '{"id":"..."}'`)
	}
	site.MustRun("confirm", "1", "--result", `{"id": "PK-1"}`)
	site.AwaitState("1", "done")
	require.Equal(t, []string{`{"order":1,"slip":"PK-1"}`}, written(site, "invoices", "1"))
}

func TestAReplayReadsAgain(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, flowsByNote(map[string]string{"product": `{name: find, to: kho, method: GET, path: /products},
		{name: slip, to: kho, path: /slips, body: {order: .id, products: $steps.find}}`}))
	var added atomic.Bool
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		switch {
		case r.Book == "products" && added.Load():
			return rig.Reply(http.StatusOK, "[7001]")
		case r.Book == "products":
			return rig.Reply(http.StatusOK, "[]")
		case !strings.Contains(r.Body, "7001"):
			return standin.Reject(http.StatusUnprocessableEntity, "no such product")
		}
		return nil
	})
	site.Serve()
	site.Send(orderNoted(1, "product"))
	dead := requireEnd(t, site, 1, "business", 0)
	added.Store(true)
	site.Post("/runs/"+dead.ID+"/replay", "{}")
	site.AwaitIdle()
	require.Len(t, site.Warehouse.Slips("slips", "1"), 1)
}
