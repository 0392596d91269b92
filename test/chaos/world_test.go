//go:build chaos

package chaos

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/sandbox"
	"github.com/motlan/motlan/test/internal/rig"
)

// A world is a cluster, two copies of each service, the shops and their warehouse.
type world struct {
	t     *testing.T
	site  *rig.Site
	wires *network
	nodes cluster
	hosts fleet
	js    jetstream.JetStream
	load  *load
	began time.Time
	// timed says that the machine is idle, so that slowness is Motlan's.
	timed bool

	changes     int             // of config
	pauses      []time.Duration // of intake, with one node down
	refusals    atomic.Int64    // of new orders, without a quorum
	falseStarts int             // of a service that found no NATS
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, site: rig.New(t), wires: newNetwork(t), began: time.Now()}
	w.site.Dir, w.site.Timeout = t.ArtifactDir(), 3*time.Minute
	w.site.Configure(layers(0)...)
	rig.HonourKeys(w.site.Warehouse)
	w.site.Warehouse.Follow(flaky(seed))
	w.nodes = startCluster(t, w.site.Dir, w.wires)
	w.js = w.nodes.observe(t, w.wires)
	w.await("the cluster to form", w.nodes.whole)
	w.hosts = startFleet(w.site, w.nodes, w.wires)
	w.load = newLoad(t, seed, w.hosts.running("receiver"))
	w.awaitServices()
	return w
}

// play keeps at least so many orders coming for as long as the rounds last, and waits until all are finished.
func (w *world) play(rounds []round, orders int) {
	var over atomic.Bool
	w.load.flow(orders, time.Duration(len(rounds))*usualRound/time.Duration(orders), &over)
	w.await("the first write", func() bool { return rig.TotalSlips(w.site.Warehouse) > 0 })
	for i, r := range rounds {
		// Only their watch on the gates tells the writers of a resume, so that must outlive the round.
		gate := "/shops/" + guardedShops[i%len(guardedShops)] + "/destinations/ke-toan"
		w.command(gate + "/pause")
		var heals []func()
		for _, begin := range r.faults {
			heals = append(heals, begin(w))
		}
		time.Sleep(r.hold)
		w.note("healing")
		together(heals)()
		w.awaitServices()
		w.await("every node to catch up", w.nodes.whole)
		w.awaitIntake()
		w.command(gate + "/resume")
		written := rig.TotalSlips(w.site.Warehouse)
		w.await("writing to resume", func() bool { return rig.TotalSlips(w.site.Warehouse) > written })
		w.note("healed: %d orders, %d writes", w.load.last.Load(), written)
	}
	over.Store(true)
	var sent atomic.Bool
	go func() {
		w.load.sending.Wait()
		sent.Store(true)
	}()
	w.drain("every order to be accepted", sent.Load)
	w.awaitIdle()
}

func (w *world) awaitIdle() {
	w.drain("the queues to empty", func() bool { return sandbox.Idle(w.t.Context(), w.js) })
	w.note("drained")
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

func (w *world) command(path string) {
	w.await(path, func() bool { return w.site.Call("POST", path, "{}").Status/100 == 2 })
}

func (w *world) leaderOf(stream string) (leader *node) {
	w.await("a leader of "+stream, func() bool {
		if s, err := w.js.Stream(w.t.Context(), stream); err == nil && s.CachedInfo().Cluster != nil {
			if i := slices.Index(nodeNames, s.CachedInfo().Cluster.Leader); i >= 0 {
				leader = w.nodes[i]
			}
		}
		return leader != nil
	})
	return leader
}

func (w *world) await(what string, holds func() bool) {
	w.t.Helper()
	w.site.Await(what, holds)
}

// drain waits for as long as the warehouse's books grow.
func (w *world) drain(what string, holds func() bool) {
	w.t.Helper()
	for done := false; !done; time.Sleep(probeEvery) {
		written := rig.TotalSlips(w.site.Warehouse)
		w.await(what, func() bool {
			done = holds()
			return done || rig.TotalSlips(w.site.Warehouse) > written
		})
	}
}

func (w *world) note(format string, args ...any) {
	fmt.Fprintf(w.t.Output(), "%s %4.0f s  %s\n",
		time.Now().Format(time.TimeOnly), time.Since(w.began).Seconds(), fmt.Sprintf(format, args...))
}
