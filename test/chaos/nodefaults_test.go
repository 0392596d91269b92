//go:build chaos

package chaos

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/stretchr/testify/assert"
)

// hurtLeader keeps a stream's leader down until every receiver accepts orders again, and times that.
func hurtLeader(stream string, how harm) fault {
	return func(w *world) func() {
		leader := w.leaderOf(stream)
		w.note("%s %s, the leader of %s", how, leader.name, stream)
		heal := w.hurtNode(leader, how)
		pause := w.awaitIntake()
		w.note("intake resumed after %.1f s", pause.Seconds())
		w.pauses = append(w.pauses, pause)
		return heal
	}
}

func (w *world) hurtNode(n *node, how harm) (heal func()) {
	switch how {
	case kill:
		n.kill()
		return n.start
	case freeze:
		return n.freeze()
	case strand:
		return w.wires.cut(n.name, nodeNames)
	default:
		return w.wires.cut(n.name, slices.Concat(nodeNames, w.hosts.names()))
	}
}

// loseQuorum leaves the leader of EVENTS alone, since it is the one that might still say yes.
func loseQuorum(how harm) fault {
	return func(w *world) func() {
		leader := w.leaderOf("EVENTS")
		w.note("%s both followers of EVENTS", how)
		var heals []func()
		for _, follower := range w.nodes.without(leader) {
			heals = append(heals, w.hurtNode(follower, how))
		}
		var answers sync.WaitGroup
		for range 10 {
			for _, receiver := range w.load.receivers {
				answers.Add(1)
				w.load.probe(receiver, func(status int) {
					defer answers.Done()
					if status == http.StatusServiceUnavailable {
						w.refusals.Add(1)
					} else if status != 0 || *timed { // no answer in time is a slow machine's excuse
						assert.Fail(w.t, "without a quorum the answer must be 503", "%s gave %d", receiver.name, status)
					}
				})
			}
			time.Sleep(probeEvery)
		}
		answers.Wait()
		return together(heals)
	}
}

// blackout starts the services first, so that they find no NATS.
func blackout(w *world) func() {
	w.note("kill -9 everything")
	var starts []func()
	for _, n := range w.nodes {
		_ = n.cmd.Load().Process.Kill() // all in the same instant; the waits follow
	}
	for _, h := range w.hosts {
		h.kill()
		starts = append(starts, h.start)
	}
	for _, n := range w.nodes {
		n.kill()
		starts = append(starts, n.start)
	}
	return together(starts)
}

// fillNodeDisk leaves intake to the other two nodes. The full one is then restarted, as its operator would.
func fillNodeDisk(w *world) func() {
	n := w.nodes[0]
	w.note("fill the disk of %s", n.name)
	empty := w.disk.fill()
	w.awaitWrites("work to go on without the node", 100)
	w.awaitIntake()
	return func() {
		n.kill()
		empty()
		n.start()
	}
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

func (w *world) notePauses() (slowest time.Duration) {
	slowest = slices.Max(w.pauses)
	w.note("with one node down (%d times) intake resumed after %.1f s at the median, %.1f s at most",
		len(w.pauses), slices.Sorted(slices.Values(w.pauses))[len(w.pauses)/2].Seconds(), slowest.Seconds())
	w.note("without a quorum %d new orders got 503; %d starts found no NATS", w.refusals.Load(), w.falseStarts)
	return slowest
}
