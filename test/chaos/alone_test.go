//go:build chaos

package chaos

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/test/internal/rig"
)

const embedded = "nats: {url: null, replicas: null}"

// TestChaosAlone covers what only the embedded server does: writes in batches, and jobs in memory.
// The process is ended in the middle of each burst of orders.
func TestChaosAlone(t *testing.T) {
	stops := max(3, *faults/5)
	burst := max(500, *orders/stops)
	w, only := newLoneWorld(t, *seed)
	dice := rand.New(rand.NewPCG(*seed, 1))
	for stop := range stops {
		w.awaitWriter()
		written := rig.TotalSlips(w.site.Warehouse)
		sent := w.load.burst(burst)
		enough := written + burst/10 + dice.IntN(burst/2)
		w.await("the burst to be under way", func() bool { return rig.TotalSlips(w.site.Warehouse) >= enough })
		if stop%4 == 2 {
			only.process.Stop()
		}
		only.kill()
		w.note("ended the process: %d orders, %d writes", w.load.last.Load(), rig.TotalSlips(w.site.Warehouse))
		only.serveAll()
		w.drain("every order to be accepted", sent)
	}
	w.js = w.site.JetStream()
	w.awaitIdle()
	v := w.judge()
	w.note("seed %d: %d orders, %d stops, %d writes; %d lost, %d twice, %d never ordered", *seed,
		len(w.load.acknowledged), stops, rig.TotalSlips(w.site.Warehouse), len(v.lost), len(v.doubled), len(v.invented))
	assert.Zero(t, v)
	assert.True(t, w.hasBatch(bus.Events), "no event shared a batch")
	assert.True(t, w.hasBatch(bus.Runs.Stream()), "no run shared a batch")
}

func newLoneWorld(t *testing.T, seed uint64) (*world, *host) {
	w := &world{t: t, site: rig.New(t), began: time.Now()}
	w.site.Dir, w.site.Timeout = t.ArtifactDir(), 3*time.Minute
	w.site.Configure(append(layers(0), embedded)...)
	rig.HonourKeys(w.site.Warehouse)
	w.site.Warehouse.Follow(flaky(seed))
	only := &host{site: w.site}
	only.serveAll()
	w.load = newLoad(t, seed, fleet{only, only})
	return w, only
}

func (h *host) serveAll() {
	h.process = h.site.Serve()
	h.hooks.Store(&h.process.Hooks)
}

// awaitWriter waits out a dead writer's leases, so that the next burst meets a writer at work.
func (w *world) awaitWriter() {
	s := w.load.sell()
	for s.shop == bareShop { // whose write may be left to a person
		w.load.deliver(s)
		s = w.load.sell()
	}
	w.load.deliver(s)
	w.drain("a new order's slip", func() bool { return len(w.site.Warehouse.Slips("slips", s.order.Key())) > 0 })
}

// burst sends n orders as fast as they are taken.
func (l *load) burst(n int) (sent func() bool) {
	var turns, delivered atomic.Int64
	for range senders {
		l.sending.Go(func() {
			for turns.Add(1) <= int64(n) {
				l.deliver(l.sell())
				delivered.Add(1)
			}
		})
	}
	return func() bool { return delivered.Load() == int64(n) }
}

func (w *world) hasBatch(name string) bool {
	stream, err := w.js.Stream(w.t.Context(), name)
	require.NoError(w.t, err)
	for next := uint64(1); ; {
		msg, err := stream.GetMsg(w.t.Context(), next, jetstream.WithGetMsgSubject(">"))
		if err != nil || msg.Header.Get(server.JSBatchId) != "" {
			return err == nil
		}
		next = msg.Sequence + 1
	}
}
