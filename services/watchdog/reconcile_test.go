package watchdog

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAMissedDayIsReconciledOnceAndASlowListHoldsNothingUp(t *testing.T) {
	var slowCalls atomic.Int32
	released := make(chan struct{})
	lists := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			slowCalls.Add(1)
			select {
			case <-released:
			case <-r.Context().Done():
			}
		}
		fmt.Fprintf(w, `[{"id":"lost-%s"}]`, r.URL.Path[1:])
	}))
	t.Cleanup(lists.Close)
	listed := func(path string) string { // the shop's clock shows about noon
		return "}]\n    reconcile: {at: \"06:00\", source: {to: spare, path: " + path + ", items: .}}"
	}
	f := setUp(t, "/slips}]", "/slips"+listed("/slow"), "/notes}]", "/notes"+listed("/quick"),
		`spare: {type: http, url: "http://127.0.0.1:1"`, `spare: {type: http, timeout: 5m, url: "`+lists.URL+`"`,
		"ack_wait: 200ms", "ack_wait: 10s")
	for _, name := range []string{"slip", "other"} { // both flows ran two days ago, and no watchdog has since
		used, _ := flow.Find(f.Config.Get(), "hoa", name)
		a := used.Reclassify(&pb.Input{}, flow.Stored(record))
		a.Cancels = true
		r, _ := run.Open(a, f.Bus.Now().Add(-48*time.Hour))
		require.NoError(t, f.Ledger.Save(t.Context(), &ledger.Entry{Run: r}))
	}
	f.start()
	f.start()

	require.Contains(t, f.await(f.staff, "reconcile", 1).Message, "lost-quick")
	f.eventually("the slow list is asked for", func() bool { return slowCalls.Load() > 0 })
	f.awaitDeath(f.admit(2, killed(run.ClassBusiness, "refused")))
	close(released)
	require.Contains(t, f.await(f.staff, "reconcile", 2).Message, "lost-slow")
	require.EqualValues(t, 1, slowCalls.Load())
}
