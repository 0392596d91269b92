package poll

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestAPollIsASync(t *testing.T) {
	s := newShop(t, rig.New, listed())
	process := s.Serve()
	require.Contains(t, s.poll(item{"A", 2}, item{"B", 1}, item{"C", 1}), "3 records, 3 new or changed")
	s.expect("POST /A 2", "POST /B 1", "POST /C 1")

	process.Kill()
	s.Serve()
	require.Contains(t, s.poll(item{"C", 1}, item{"B", 1}, item{"A", 2}), "3 records, 0 new or changed")
	require.Len(t, s.Messages(bus.Events), 1)

	s.poll(item{"A", 20}, item{"B", 1})
	s.expect("PUT /A 20")
	s.poll(item{"A", 2}, item{"B", 1}, item{"C", 1})
	s.expect("PUT /A 2")
	s.poll(item{"A", 20})
	s.expect("PUT /A 20")
	s.poll(item{"A", 5}, item{"B", 1}, item{"A", 20}) // edited while the list was read
	s.expect()
	require.Contains(t, s.Get("/inbox"), `"causes":[]`)
}

func TestAFailingPollStoresNothingKeepsItsCursorAndAlerts(t *testing.T) {
	s := newShop(t, rig.New, listed(), source(`since: "2020-01-01T07:00:00+07:00"`))
	s.Serve()
	s.change(func() { s.broken, s.items = true, []item{{"A", 1}, {"B", 1}, {"C", 1}} })
	out, err := s.Motlan("poll", "hoa-my", "stock")
	require.Error(t, err)
	require.Contains(t, out, "page 2")
	s.Await("the alert", func() bool { return s.Channel.Received("poll", "page 2") })
	require.NotContains(t, out+s.Channel.Notices("poll")[0].Message, rig.Secret)
	require.Empty(t, s.Messages(bus.Events))

	s.change(func() { s.broken = false })
	began := time.Now()
	s.poll(s.items...)
	s.expect("POST /A 1", "POST /B 1", "POST /C 1")
	s.Await("its end", func() bool { return s.Channel.Alerted("poll", "resolved") })

	s.reload(source(`path: '/items?all=1&since=\($from)'`))
	s.poll()
	s.reload(source(`since: "2021-01-01T00:00:00Z"`))
	s.poll()
	require.Equal(t, []string{"2020-01-01T00:00:00Z", "2020-01-01T00:00:00Z", s.asked[2], "2021-01-01T00:00:00Z"}, s.asked)
	third, err := time.Parse(time.RFC3339, s.asked[2])
	require.NoError(t, err)
	require.WithinRange(t, third.Add(5*time.Minute), began.Add(-time.Second), time.Now())

	s.reload(source(`next: null`))
	s.change(func() { s.items = []item{{"A", 1}, {"B", 1}, {"D", 1}} })
	out, err = s.Motlan("poll", "hoa-my", "stock")
	require.Error(t, err)
	require.Contains(t, out, "shows more pages")
}

func TestAnUnchangedItemIsOfferedAgainToAFlowThatNowWantsIt(t *testing.T) {
	s := newShop(t, rig.New, listed())
	s.Configure(`flows: {sync: {when: .quantity > 5}}`)
	s.Serve()
	items := []item{{"A", 2}, {"B", 9}}
	s.poll(items...)
	s.expect("POST /B 9")
	s.reload()
	require.Contains(t, s.poll(items...), "1 new or changed")
	s.expect("POST /A 2")
	s.reload(`
shops: {hoa-my: {flows: [sync, copy]}}
flows: {copy: {on: {source: stock}, key: .sku, steps: [{name: row, to: book, path: /copy, body: .sku, repeatable: true}]}}`)
	s.poll(items...)
	s.expect(`POST /copy "A"`, `POST /copy "B"`)
}

func TestAnItemStillSyncsAfterItsEventHasGone(t *testing.T) {
	s := newShop(t, rig.New, listed(), `retention: {events: 100ms}`)
	s.Serve()
	s.poll(item{"A", 2})
	s.expect("POST /A 2")
	s.Await("the event to be trimmed", func() bool { return len(s.Messages(bus.Events)) == 0 })
	s.poll(item{"A", 3})
	s.expect("PUT /A 3")

	s.reload(`retention: {runs: 100ms}`)
	s.AwaitRuns("key=A", 0)
	s.reload()
	s.poll(item{"A", 4})
	require.Contains(t, s.AwaitState("A", "dead").Reason, "retention.runs")
	s.expect()
}

func TestAfterARestoreAPollOffersItsItemsAgain(t *testing.T) {
	s := newShop(t, rig.New, listed())
	process := s.Serve()
	s.poll(item{"A", 2})
	s.expect("POST /A 2")
	process.Stop()
	backup := filepath.Join(t.TempDir(), "backup")
	s.MustRun("backup", backup)
	s.LoseData()
	s.MustRun("restore", backup)
	s.Serve()
	s.Post("/resume", `{"gap_checked": true}`)
	require.Contains(t, s.poll(item{"A", 2}, item{"B", 1}), "2 new or changed")
	s.expect("POST /B 1")
	require.Contains(t, s.poll(item{"A", 2}, item{"B", 1}), "0 new or changed")
	require.Equal(t, s.asked[0], s.asked[1])
}

func TestAnItemThatIsNoLongerCancelledStartsOrIsLeftToAPerson(t *testing.T) {
	s := newShop(t, rig.New, listed(), `
flows:
  sync:
    cancel_when: .quantity < 0
    steps: [{name: row, to: book, path: '/\(.sku)', body: .quantity, repeatable: true, undo: {method: DELETE, path: '/\(.sku)'}}]`)
	s.Serve()
	s.poll(item{"A", -1}, item{"B", 1})
	s.expect("POST /B 1")
	s.poll(item{"A", 2}, item{"B", -1})
	s.expect("POST /A 2", "DELETE /B ")
	s.poll(item{"A", 2}, item{"B", 1})
	s.AwaitRuns("key=B&class=changed", 1)
	s.expect()
}
