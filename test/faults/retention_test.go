package faults_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const onCreateAndPaid = `flows: {stock-slip: {on: {events: [orders/create, orders/paid]}}}`

func TestAnOrderWhoseRunWasTrimmedIsNotWrittenAgain(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, onCreateAndPaid)
	site.Configure(`{retention: {runs: 1s}, watchdog: {every: 100ms}}`)
	process := site.Serve()
	dated, undated := datedOrder(1, time.Now()), datedOrder(2, time.Time{})
	site.Send(hookOf("orders/create", dated))
	site.Send(hookOf("orders/create", undated))
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 1})
	site.Await("the runs to be trimmed", func() bool { return len(site.Messages("KV_RUNS")) == 0 })
	site.Send(hookOf("orders/paid", dated))
	requireBook(t, site, "slips", map[int]int{1: 1})

	process.Stop()
	site.Configure()
	site.Serve()
	site.Send(hookOf("orders/paid", undated))
	site.Send(hookOf("orders/paid", datedOrder(3, time.Time{})))
	site.Send(hookOf("orders/paid", datedOrder(4, time.Now().Add(-time.Hour)))) // old, but it never had a run
	requireBook(t, site, "slips", map[int]int{1: 1, 2: 1, 3: 1, 4: 1})
	require.Empty(t, site.Runs("state=dead"))
}

func TestAnOrderThatFormatOneMayHaveTrimmedNeedsAPerson(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop, onCreateAndPaid)
	process, reach := site.Serve(), time.Now().Add(-time.Hour).UTC()
	_, err := site.JetStream().Publish(t.Context(), "$KV.META.trimmed",
		[]byte(`{"format":1,"reach":"`+reach.Format(time.RFC3339)+`"}`), jetstream.WithExpectStream("KV_META"))
	require.NoError(t, err)
	process.Stop()

	site.Serve()
	site.Send(hookOf("orders/paid", datedOrder(1, reach.Add(-time.Minute))))
	site.Send(hookOf("orders/paid", datedOrder(2, reach.Add(time.Minute))))
	requireBook(t, site, "slips", map[int]int{1: 0, 2: 1})
	dead := site.AwaitState("1", "dead")
	require.Equal(t, "unknown", dead.Class)
	require.Contains(t, dead.Reason, "retention")
}

func TestOnlyAStartOnAnEmptyDataDirIsToldOf(t *testing.T) {
	t.Parallel()
	site := rig.New(t, rig.Shop)
	told := func(times int) {
		site.Await("the notice", func() bool { return len(site.Channel.Notices("ledger")) >= times })
		queued := slices.DeleteFunc(site.Messages("NOTICES"), func(n string) bool { return !strings.Contains(n, "empty ledger") })
		require.LessOrEqual(t, len(queued), 1)
		require.Len(t, site.Channel.Notices("ledger"), times)
	}
	process := site.Serve()
	told(1)
	require.Equal(t, "it", site.Channel.Notices("ledger")[0].To)
	process.Stop()

	process = site.Serve()
	site.Send(hookOf("orders/create", `{"name":"no key"}`))
	site.Await("a later notice", func() bool { return len(site.Channel.Notices("dead_letter")) > 0 })
	told(1)
	process.Stop()

	site.LoseData()
	site.Serve()
	told(2)
}
