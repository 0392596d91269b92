package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
)

// refuseSKU leaves an order dead, with its SKU in two lines, in a longer SKU and in a field that the flow does not read.
func (f *fixture) refuseSKU(shop string, key int, sku, said string) string {
	return f.call(f.deliver(shop, fmt.Sprintf(`{"id": %d, "name": "#DH%[1]d", "code": %[2]q, "customer": {"phone": "0912345678"},
		"items": [{"sku": %[2]q, "qty": 1}, {"sku": "%[2]s-XL", "qty": 1}, {"sku": %[2]q, "qty": 2}]}`, key, sku)), refusedFor(said))
}

func (f *fixture) causes(q api.InboxQuery) []api.Cause {
	return fresh(f, func() (api.Inbox, error) { return f.Inbox(f.Context(), q) }, func(b api.Inbox) bool { return b.Stale }).Causes
}

func (f *fixture) batch(id string) api.Batch {
	return fresh(f, func() (api.Batch, error) { return f.Batch(f.Context(), id) }, func(b api.Batch) bool { return b.Stale })
}

func TestTheInboxGroupsByReasonAndLumpsTheRarest(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	for i, said := range []string{"no product K-1", "no product K-2", "a", "b", "c", "d", "e", "f", "no product K-3"} {
		f.call(f.sell("hoa", i), refusedFor(said))
	}
	var counts []int
	causes := f.causes(api.InboxQuery{})
	for _, c := range causes {
		counts = append(counts, c.Count)
		require.Len(t, c.Runs, c.Count)
		require.Len(t, f.keys(api.RunQuery{Cause: c.Cause}), c.Count)
	}
	require.Equal(t, []int{3, 1, 1, 1, 1, 2}, counts)
	rest := causes[5]
	require.Equal(t, []any{"no product K-1", true}, []any{causes[0].Said, rest.Mixed})
	require.Equal(t, []api.Cause{rest}, f.causes(api.InboxQuery{Cause: rest.Cause}))

	result, err := f.DismissAll(t.Context(), api.Bulk{Shop: "hoa", Cause: rest.Cause, Runs: []string{causes[0].Runs[0].ID, rest.Runs[1].ID}})
	require.NoError(t, err)
	require.Equal(t, []string{rest.Runs[1].ID}, result.Runs)
}

func TestOneCorrectionChangesOnlyWholeValuesAtTheFieldAtFault(t *testing.T) {
	t.Parallel()
	f := setUp(t, "path: /slips, body: .}", `path: /slips, body: {skus: "[.items[].sku]", phone: .customer.phone}}`)
	var ids []string
	for key := range 3 {
		ids = append(ids, f.refuseSKU("hoa", key, "KEM-1", "no product KEM-1"))
	}
	other := f.refuseSKU("hoa", 3, "KEM-2", "no product KEM-2")
	byPhone := f.refuseSKU("hoa", 4, "KEM-1", "0912345678 is barred")
	b := api.Bulk{Shop: "hoa", Replace: &api.Replacement{From: "0912345678", To: "0"}, DryRun: true}
	guess, err := f.ReplayAll(t.Context(), b)
	require.NoError(t, err)
	require.Zero(t, guess.Count, "a dry run does not confirm a masked value")

	b.Replace = &api.Replacement{From: "KEM-1", To: "KEM-01"}
	preview, err := f.ReplayAll(t.Context(), b)
	require.NoError(t, err)
	require.Equal(t, ids, preview.Runs)
	require.Equal(t, api.Change{ID: ids[0], Field: "items.sku", Values: 2}, preview.Changes[0])
	require.Empty(t, f.stored(ids[0]).Decisions)

	b.DryRun = false
	result, err := f.ReplayAll(t.Context(), b)
	require.NoError(t, err)
	require.JSONEq(t, `{"id": 0, "name": "#DH0", "code": "KEM-1", "customer": {"phone": "0912345678"},
		"items": [{"sku": "KEM-01", "qty": 1}, {"sku": "KEM-1-XL", "qty": 1}, {"sku": "KEM-01", "qty": 2}]}`, f.stored(ids[0]).Input.Record)
	for _, id := range ids {
		require.Len(t, f.show(id).Decisions[0].Edits, 2)
	}
	require.Equal(t, []string{"dead", "dead"}, []string{f.show(other).State, f.show(byPhone).State})

	f.call(f.call(ids[0], written), written)
	f.call(ids[1], refusedFor("sold out"))
	require.Equal(t, api.Batch{Done: 1, Waiting: 1, Stopped: 1}, f.batch(result.Batch))
	require.Equal(t, []string{"1"}, f.keys(api.RunQuery{Batch: result.Batch, State: "dead"}))
	f.Client = f.hire("Vy", "operator", "mai").client()
	require.Zero(t, f.batch(result.Batch))
	require.Empty(t, f.keys(api.RunQuery{Batch: result.Batch}))
}

func TestOnlyAnAdminTakesACauseAcrossShops(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	ids := []string{f.call(f.sell("hoa", 1), refusedFor("closed")), f.call(f.sell("mai", 1), refusedFor("closed"))}
	f.call(f.sell("mai", 2), refusedFor("sold out"))
	cause := f.causes(api.InboxQuery{Shop: "hoa"})[0]
	require.Equal(t, [2]int{2, 2}, [2]int{cause.Shops, cause.InAllShops})
	b := api.Bulk{AllShops: true, Class: cause.Class, Cause: cause.Cause}

	lan := f.hire("Lan", "operator", "hoa")
	_, err := lan.client().ReplayAll(t.Context(), b)
	requireRefusal(t, err, http.StatusForbidden, "admin")
	own, err := lan.client().Inbox(t.Context(), api.InboxQuery{})
	require.NoError(t, err)
	require.Zero(t, own.Causes[0].InAllShops)
	require.Equal(t, 1, strings.Count(lan.get("/inbox/replay?class=business&cause="+cause.Cause).text, `name="run"`))

	_, err = f.ReplayAll(t.Context(), api.Bulk{AllShops: true})
	requireRefusal(t, err, http.StatusUnprocessableEntity, "cause")
	result, err := f.ReplayAll(t.Context(), b)
	require.NoError(t, err)
	require.Equal(t, ids, result.Runs)
}

func TestABulkConfirmTakesOneClass(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	doubted, other := f.answer(f.order(1), lost), f.answer(f.deliver("mai", `{"id": 1}`), lost)
	byRule := f.deliver("hoa", `{"id": 2, "quantity": 0}`)
	_, err := f.ConfirmAll(t.Context(), api.Bulk{Shop: "hoa"})
	requireRefusal(t, err, http.StatusUnprocessableEntity, "class")
	preview, err := f.ConfirmAll(t.Context(), api.Bulk{Shop: "hoa", Class: "business", DryRun: true})
	require.NoError(t, err)
	require.Equal(t, []any{0, byRule}, []any{preview.Count, preview.Skipped[0].ID}, "it made no call")

	for _, dryRun := range []bool{true, false} {
		require.Equal(t, run.Dead, f.stored(doubted).State)
		result, err := f.ConfirmAll(t.Context(), api.Bulk{Shop: "hoa", Class: "unknown", DryRun: dryRun})
		require.NoError(t, err)
		require.Equal(t, []string{doubted}, result.Runs)
	}
	require.Equal(t, []string{"tell", "dead"}, []string{f.show(doubted).Step, f.show(other).State})
}
