//go:build chaos

package chaos

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

// A world is one installation with its shops, destinations and staff.
type world struct {
	t     *testing.T
	began time.Time
	// patience is how long something that a promise calls for may stay away before it counts against Motlan.
	patience time.Duration

	site    *rig.Site
	edition edition
	hosts   fleet
	nodes   cluster  // none for one process
	wires   *network // nil for one process
	disk    disk     // under one node or the one process, with -full-disk
	js      jetstream.JetStream

	market *market
	load   *load
	books  *books
	clerk  *clerk

	verdict     verdict
	pauses      []time.Duration // of intake, with one node down
	refusals    atomic.Int64    // of new orders, without a quorum
	falseStarts int             // of a service that found no NATS
}

// newWorld starts all but Motlan.
func newWorld(t *testing.T, patience time.Duration) *world {
	w := &world{t: t, began: time.Now(), patience: patience, site: rig.New(t), edition: wholeLives, verdict: verdict{}}
	w.site.Dir, w.site.Timeout = t.ArtifactDir(), 3*time.Minute
	w.site.Env = append(w.site.Env, "SLOW_TIMEOUT="+patience.String())
	w.market, w.books = newMarket(), openBooks(t, w.site)
	w.load = newLoad(t, w.market, openPOS(t, w.site))
	return w
}

func (w *world) configure() {
	if w.nodes == nil {
		w.site.Configure(append(w.edition.layers(), embedded)...)
	} else {
		w.site.Configure(w.edition.layers()...)
	}
}

// play keeps events coming for as long as the plan's rounds last, and until each life has ended.
func (w *world) play(p plan) {
	w.market.follow(w.edition)
	w.clerk = startClerk(w)
	stop := w.load.flow(p.events, p.interval)
	w.awaitWrites("the first write", 1)
	count := 0
	for i, r := range p.rounds {
		// Only their watch on the gates tells the writers of a resume, so that must outlive the round.
		gate := "/shops/" + invoicedShops[i%len(invoicedShops)] + "/destinations/ke-toan"
		w.command(gate + "/pause")
		var heals []func()
		for _, begin := range r.faults {
			heals = append(heals, begin(w))
		}
		time.Sleep(r.hold)
		together(heals)()
		w.awaitServices()
		w.await("every node to catch up", w.nodes.whole)
		w.awaitIntake()
		w.command(gate + "/resume")
		w.market.releaseLate()
		w.awaitWrites("writing to resume", 1)
		count += len(r.faults)
		w.note("healed, after %d faults: %d events, %d writes", count, w.load.events(), w.books.writes.Load())
	}
	w.drain("every event to be accepted", stop())
	w.command("/shops/" + polledShop + "/sources/pos/poll")
	w.note("seed %d: %d faults, %d orders; %s", *seed, count, len(w.market.orders), w.load.summary())
	require.GreaterOrEqual(w.t, w.load.events(), p.events)
}

// awaitServices starts again a service that could not reach NATS, as a restart policy would.
// Any other exit fails the test.
func (w *world) awaitServices() {
	w.await("the services to be ready", func() bool {
		ready := true
		for _, h := range w.hosts {
			if h.process.Ended() {
				log := h.process.Log()
				require.True(w.t, !h.up() && strings.Contains(log, "cannot reach NATS"),
					"%s exited by itself: %s", h.name, log[max(len(log)-1000, 0):])
				w.falseStarts++
				h.start()
			}
			ready = h.up() && ready
		}
		return ready
	})
}

func (w *world) await(what string, holds func() bool) {
	w.t.Helper()
	w.site.Await(what, holds)
}

// awaitWrites waits until the destinations have been asked for n more writes.
func (w *world) awaitWrites(what string, n int) {
	w.t.Helper()
	w.await(what, w.books.willGet(n))
}

// drain waits for as long as the destinations get writes.
func (w *world) drain(what string, holds func() bool) {
	w.t.Helper()
	for done := holds(); !done; {
		wrote := w.books.willGet(1)
		w.await(what, func() bool {
			time.Sleep(probeEvery)
			done = holds()
			return done || wrote()
		})
	}
}

func (w *world) note(format string, args ...any) {
	fmt.Fprintf(w.t.Output(), "%s %4.0f s  %s\n",
		time.Now().Format(time.TimeOnly), time.Since(w.began).Seconds(), fmt.Sprintf(format, args...))
}
