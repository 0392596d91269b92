package e2e

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

// poisonous reads before it writes, so a writer that dies on the read leaves no trace in the ledger:
// only the count of deliveries can end the run.
const poisonous = `
shops: {hoa-my: {destinations: {kho: {timeout: 2s, retry: {attempts: 1}}}}}
flows:
  stock-slip:
    steps:
      - {name: stock, to: kho, method: GET, path: '/stock?order=\(.id)'}
      - {name: slip, to: kho, path: /slips, body: {order: .id}}
`

// killWritersUntil has order 1 kill each writer that takes it, and starts another, until done holds.
func killWritersUntil(site *rig.Site, done func() bool) {
	var mu sync.Mutex
	writer := site.Start("writer")
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Order == "1" {
			mu.Lock()
			defer mu.Unlock()
			writer.Kill()
		}
		return nil
	})
	site.Send(order.Created())
	site.Await("the job to run out of deliveries", func() bool {
		mu.Lock()
		defer mu.Unlock()
		if writer.Ended() {
			writer = site.Start("writer")
		}
		return done()
	})
}

func hasAdvisory(site *rig.Site) bool {
	return slices.ContainsFunc(site.Messages(bus.DeadLetters), func(payload string) bool {
		return strings.Contains(payload, "io.nats.jetstream.advisory.v1.max_deliver")
	})
}

func requirePoisonIsContained(t *testing.T, site *rig.Site) {
	dead := site.AwaitState("1", "dead")
	require.Equal(t, "exhausted", dead.Class)
	require.Contains(t, dead.Reason, "deliveries")
	site.Await("the technical channel to be told", func() bool { return site.Channel.Received("dead_letter", "#1") })
	require.Greater(t, len(site.Warehouse.Requests()), 1, "more than one writer died")
	site.SendOrders("hoa-my", 2, 2)
	site.RequireOnce(2, 2)
	require.Zero(t, rig.Posts(site.Warehouse, "slips", "1"))
}

func TestPoisonJobDiesThroughTheAdvisory(t *testing.T) {
	site := split(t, poisonous, "watchdog: {every: 1h}") // no sweep comes to help
	killWritersUntil(site, func() bool { return len(site.Runs("state=dead")) == 1 })
	requirePoisonIsContained(t, site)
}

func TestPoisonJobDiesThroughTheSweepWhenTheAdvisoryIsLost(t *testing.T) {
	t.Parallel()
	site := rig.NewSplit(t, rig.Shop, quick, poisonous)
	site.Serve("receiver", "classifier", "console")
	killWritersUntil(site, func() bool { return hasAdvisory(site) })
	letters, err := site.JetStream().Stream(t.Context(), bus.DeadLetters)
	require.NoError(t, err)
	require.NoError(t, letters.Purge(t.Context()))

	site.Serve("watchdog")
	requirePoisonIsContained(t, site)
}

// The embedded server forgets its count of deliveries with the process, so the ledger has to count.
func TestPoisonJobDiesThoughItTakesItsQueueAlong(t *testing.T) {
	site := alone(t, poisonous, "watchdog: {every: 1h}")
	var process atomic.Pointer[rig.Process]
	site.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if r.Order == "1" {
			process.Load().Kill()
		}
		return nil
	})
	intake := site.Serve("receiver", "classifier")
	site.Send(order.Created())
	site.AwaitClassified()
	intake.Stop()
	for range run.MaxLosses {
		process.Store(site.Start("writer"))
		site.Await("the job to kill the process", process.Load().Ended)
	}
	site.Serve()
	requirePoisonIsContained(t, site)
}
