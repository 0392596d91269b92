//go:build chaos

package chaos

import (
	"fmt"
	"hash/fnv"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/destination/sql/sqltest"
	"github.com/motlan/motlan/test/internal/rig"
)

// slowHeader marks the calls to the slow shop's warehouse.
const slowHeader = "X-Slow"

// books are the destinations: a warehouse, and a PostgreSQL database with no unique column.
type books struct {
	t         *testing.T
	warehouse *standin.Warehouse
	database  *sqltest.Database
	// writes counts the requests to write, whatever came of them.
	writes atomic.Int64
	// slow, if set, is what happens to the slow shop's calls.
	slow atomic.Pointer[standin.Fault]
	// mended ends all failures and refusals.
	mended atomic.Bool
}

func openBooks(t *testing.T, site *rig.Site) *books {
	b := &books{t: t, warehouse: site.Warehouse, database: sqltest.New(t, sqltest.Postgres)}
	rig.HonourKeys(b.warehouse)
	b.warehouse.Follow(b.treat)
	b.database.Exec("create table sales (order_id bigint, ref text, sku text, quantity int)")
	site.Env = append(site.Env, "ERP_DATABASE="+b.database.Proxy(t, b.commit))
	return b
}

// willGet returns what reports whether n more writes have been asked for.
func (b *books) willGet(n int) func() bool {
	enough := b.writes.Load() + int64(n)
	return func() bool { return b.writes.Load() >= enough }
}

func (b *books) treat(r standin.Request) standin.Fault {
	if r.Writes() {
		b.writes.Add(1)
	}
	switch slow := b.slow.Load(); {
	case b.mended.Load():
		return nil
	case r.Header.Get(slowHeader) != "" && slow != nil:
		return *slow
	case r.Method == http.MethodPost && r.Book == "slips" && isRefused(r.Order):
		return standin.Reject(http.StatusUnprocessableEntity, "no such customer")
	}
	return flaky(r)
}

// flaky spoils about one request in forty. The seed and the request decide which, whatever the timing.
func flaky(r standin.Request) standin.Fault {
	hash := fnv.New64()
	fmt.Fprint(hash, r.Nth, r.Order, r.Method, r.Book, *seed)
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

// commit cuts the connection at about one COMMIT in forty, half of which still reach the database.
func (b *books) commit(c sqltest.Commit) {
	lot := b.writes.Add(1) % 80
	if b.mended.Load() || lot > 1 {
		c.Pass()
	} else if c.CutClient(); lot == 1 {
		c.Pass()
	}
}

// A page is one order's part of the book that a step writes to.
type page struct{ step, order string }

func (p page) String() string { return p.step + " of order " + p.order }

func pagesOf(warehouse *standin.Warehouse) map[page][]standin.Slip {
	pages := map[page][]standin.Slip{}
	for _, slip := range warehouse.Slips("", "") {
		p := page{slip.Book[:len(slip.Book)-1], slip.Order}
		pages[p] = append(pages[p], slip)
	}
	return pages
}

// pages reads all that the destinations hold.
func (b *books) pages() map[page][]standin.Slip {
	pages := pagesOf(b.warehouse)
	for _, row := range b.database.Column("select concat_ws(' ', order_id, ref, sku, quantity) from sales") {
		sale := standin.Slip{Items: make([]standin.Item, 1)}
		_, err := fmt.Sscan(row, &sale.Order, &sale.Ref, &sale.Items[0].SKU, &sale.Items[0].Quantity)
		require.NoError(b.t, err, row)
		p := page{"sale", sale.Order}
		pages[p] = append(pages[p], sale)
	}
	return pages
}
