//go:build chaos

package chaos

import (
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
)

const probeEvery = 200 * time.Millisecond

func hurtService(name string, how harm) fault {
	return func(w *world) func() {
		w.note("%s %s", how, name)
		h := w.hosts.named(name)
		switch how {
		case kill:
			h.kill()
			return h.start
		case terminate:
			h.process.Stop()
			h.hooks.Store(nil)
			return h.start
		case freeze:
			require.NoError(w.t, h.process.Freeze())
			return func() { h.process.Signal(syscall.SIGCONT) }
		default:
			return w.wires.cut(name, nodeNames)
		}
	}
}

// inBurst begins a fault in a burst of n events, between its start (at 0) and its middle (at 1).
func inBurst(n int, at float64, f fault) fault {
	return func(w *world) func() {
		w.load.burst(n)
		w.awaitWrites("the burst to be under way", int(float64(n)*(0.1+0.3*at)))
		return f(w)
	}
}

// hangWarehouse gives the slow shop more orders than it has slots, and answers none of its calls.
// The other shops must go on before the first of those calls times out.
func hangWarehouse(w *world) func() {
	const slowOrders, othersWrites = 64, 100
	w.note("hang the warehouse of one shop")
	var hanging, timedOut atomic.Bool
	healed := make(chan struct{})
	hang := standin.Fault(func(x *standin.Exchange) {
		hanging.Store(true)
		select {
		case <-healed:
			standin.Serve(x)
		case <-x.Gone:
			timedOut.Store(true)
		}
	})
	w.books.slow.Store(&hang)
	for range slowOrders {
		w.load.deliver(w.market.single(slowShop))
	}
	w.drain("a call to hang", hanging.Load) // its orders may be behind more events than the classifier looks ahead
	wentOn := w.books.willGet(slowOrders + othersWrites)
	w.await("the other shops to go on", func() bool {
		w.load.deliver(w.market.single(invoicedShops[0])) // the load alone may be too light to make those writes in time
		return wentOn()
	})
	if timedOut.Load() {
		w.verdict.add(delayed, "%d writes waited for the slow shop's calls", othersWrites)
	}
	return func() { close(healed) }
}

// fillOwnDisk lasts until the process has told somebody.
func fillOwnDisk(w *world) func() {
	w.note("fill the disk")
	alerts := func(state string) int {
		return len(slices.DeleteFunc(w.site.Channel.Notices("stalled"), func(n standin.Notice) bool { return n.State != state }))
	}
	fired, resolved := alerts("firing"), alerts("resolved")
	empty := w.disk.fill()
	if !w.comes(func() bool { return alerts("firing") > fired }) {
		w.verdict.add(untold, "a full disk")
		return empty
	}
	return func() {
		empty()
		w.await("the alert to be resolved", func() bool { return alerts("resolved") > resolved })
	}
}

// awaitIntake returns how long it took until each receiver had accepted an order that was made after the call.
func (w *world) awaitIntake() time.Duration {
	began, probed := time.Now(), time.Time{}
	var accepted [copies]atomic.Int64
	w.await("intake to resume", func() bool {
		resumed, due := true, time.Since(probed) >= probeEvery
		for i, receiver := range w.load.receivers {
			if accepted[i].Load() != 0 {
				continue
			}
			if resumed = false; due {
				probed = time.Now()
				w.load.probe(receiver, func(status int) {
					if status == http.StatusOK {
						accepted[i].CompareAndSwap(0, int64(time.Since(began)))
					}
				})
			}
		}
		return resumed
	})
	return time.Duration(max(accepted[0].Load(), accepted[1].Load()))
}

func together(calls []func()) func() {
	return func() {
		for _, call := range calls {
			call()
		}
	}
}
