package simulation

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
)

// sharedChannel runs a test with shops s0, s1 and so on, whose one step calls one channel.
func sharedChannel(t *testing.T, shops, writers int, settings string, test func(*testing.T, *world)) {
	text := `
version: 1
channels: {kho: {type: http, url: "http://kho.test"` + settings + `}}
flows:
  flow: {on: {source: web}, key: .id, steps: [{name: slip, to: kho, path: '/slip/\(.id)'}]}
shops:
`
	for n := range shops {
		text += fmt.Sprintf("  s%d: {sources: {web: {platform: token, secrets: [secret]}}, flows: [flow]}\n", n)
	}
	c := configtest.Load(t, text)
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, c, 1)
		for range writers {
			w.startWriter()
		}
		test(t, w)
	})
}

func (w *world) admitAt(shop, orders int) {
	w.flow, _ = flow.Find(w.live.Get(), fmt.Sprint("s", shop), "flow")
	w.admit(orders)
}

// A callLog has the number of each call's order.
type callLog struct {
	sync.Mutex
	orders []int
}

// logCalls makes the remote fail the orders below a number.
func (w *world) logCalls(firstGood int) *callLog {
	log := new(callLog)
	w.remote.decide = func(_ *destination.Request, of write) fate {
		order, _ := strconv.Atoi(of.order)
		log.Lock()
		defer log.Unlock()
		log.orders = append(log.orders, order)
		return map[bool]fate{true: unavailable, false: works}[order < firstGood]
	}
	return log
}

func (l *callLog) since(call int) []int {
	l.Lock()
	defer l.Unlock()
	return slices.Clone(l.orders[call:])
}

func TestAQuietShopsCallGoesBeforeThoseOfManyBusyShops(t *testing.T) {
	const busy, orders = 20, 10
	for settings, ahead := range map[string]int{", concurrency: 2": 2, ", rate: 1/s": 3} {
		t.Run(settings, func(t *testing.T) {
			sharedChannel(t, busy+1, 1, settings, func(t *testing.T, w *world) {
				log := w.logCalls(0)
				for shop := range busy {
					w.admitAt(shop, orders)
				}
				require.True(t, w.await(time.Minute, func() bool { return len(log.since(0)) >= 2*busy }))
				before := len(log.since(0))
				w.admitAt(busy, 1)
				w.requireEachWrittenOnce(10 * time.Minute)
				require.LessOrEqual(t, slices.Index(log.since(before), busy*orders), ahead)
			})
		})
	}
}

func TestOneShopsFailuresAtAChannelStopOnlyThatShop(t *testing.T) {
	sharedChannel(t, 2, 2, "", func(t *testing.T, w *world) {
		const bad = 40
		log := w.logCalls(bad)
		w.admitAt(0, bad)
		for round := range 100 { // through three cooldowns and their probes
			time.Sleep(3 * time.Second)
			w.admitAt(1, 3)
			time.Sleep(time.Second)
			require.Equal(t, 3*(round+1), w.count(run.Done))
		}
		gates, to := w.gateStore()
		g, err := gates.Read(w.ctx, to)
		require.NoError(t, err)
		require.Equal(t, []bool{true, false}, []bool{g.For("s0").BreakerIsOpen(), g.For("s1").BreakerIsOpen()})
		require.EqualValues(t, 4, g.Breakers["s0"].Trips, "the neighbour's calls keep no probe out")
		require.Less(t, len(log.since(0))-w.count(run.Done), 25)
	})
}

func TestProbesTakeTheOldestAndTheNewestOrderInTurn(t *testing.T) {
	sharedChannel(t, 1, 1, "", func(t *testing.T, w *world) {
		const bad = 25
		log := w.logCalls(bad)
		for range bad {
			w.admitAt(0, 1)
			time.Sleep(time.Millisecond)
		}
		time.Sleep(15 * time.Second)
		opened := len(log.since(0))
		require.True(t, w.await(10*time.Minute, func() bool { return len(log.since(opened)) >= 3 }))
		w.admitAt(0, 1)
		require.True(t, w.await(10*time.Minute, func() bool { return w.count(run.Done) == 1 }))

		probes := log.since(opened)
		require.Equal(t, []int{bad - 1, bad}, []int{probes[1], probes[3]})
		require.Less(t, max(probes[0], probes[2]), 8, "they were among the first calls")
		require.Equal(t, 1, w.remote.written(write{"slip", strconv.Itoa(bad)}))
	})
}
