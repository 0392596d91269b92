package simulation

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/store/ledger"
)

// deliverDirect has a writer's own process classify an order's event, until one gets as far as the acknowledgement.
func (w *world) deliverDirect(n int) {
	for ; w.ctx.Err() == nil; time.Sleep(w.dice.upTo(10 * time.Second)) {
		p := w.newest.Load()
		direct := &ledger.Direct{Ledger: p.ledger}
		admitting, admitted := context.WithCancel(w.ctx)
		var err error
		for range 3 {
			if _, err = direct.Admit(admitting, w.arrival(n)); err == nil {
				break
			}
			time.Sleep(250 * time.Millisecond)
		}
		if admitted(); err == nil && !w.sabotage.earlyAck {
			err = direct.PublishJobs(w.ctx)
		}
		if err == nil && p.cross("before the event's ack") {
			return
		}
	}
}

// sendDirect sends orders so close together that the writer keeps its lease.
func (w *world) sendDirect(orders int, gap time.Duration) {
	for n := range orders {
		w.ids = append(w.ids, w.arrival(n).RunID())
	}
	for n := range orders {
		time.Sleep(gap)
		w.running.Go(func() { w.deliverDirect(n) })
	}
}

// playDirect loses no queue, since reviving every job would also make up for one that was never published.
func playDirect(t *testing.T, c *config.Config, seed uint64, s sabotage, seen map[string]int) (broken []string) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, c, seed)
		w.mishaps, w.sabotage = 0.006, s
		w.troubleCalls(0.1)
		w.startWriter()
		time.Sleep(time.Second)
		w.startWriter()
		w.sendDirect(20, 300*time.Millisecond)
		w.running.Go(func() { w.deliverDirect(w.dice.pick(20)) }) // a resend
		w.every(5*time.Second, w.buryExhausted)
		w.every(20*time.Second, w.attend)
		broken = w.judge(seen)
	})
	return broken
}

func TestWithDirectJobsEachStepIsWrittenOnceAndEveryRunEnds(t *testing.T) {
	c, seen := threeWrites(t, sabotage{}), map[string]int{}
	for seed := range *seeds {
		require.Empty(t, playDirect(t, c, seed, sabotage{}, seen), "seed %d", seed)
	}
	for _, what := range []string{"before direct claim", "after direct claim"} {
		require.Positive(t, seen["crash "+what]+seen["loss "+what], "the seeds never met a mishap %s", what)
	}
}

func TestTheSimulationNoticesAnEventAcknowledgedBeforeItsDirectJob(t *testing.T) {
	c := threeWrites(t, sabotage{})
	var broken []string
	for seed := uint64(0); seed < *seeds && broken == nil; seed++ {
		broken = playDirect(t, c, seed, sabotage{earlyAck: true}, map[string]int{})
	}
	require.Regexp(t, `only \d+ of 20 runs ended`, fmt.Sprint(broken))
}

// unguarded has one write with no guard, so that any doubt ends in a dead letter. The last writer's process classifies.
func unguarded(t *testing.T, writers int, settings string, test func(*testing.T, *world)) {
	c := configtest.Load(t, oneWriteConfig(settings, ""))
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, c, 1)
		for range writers {
			w.startWriter()
			time.Sleep(time.Second)
		}
		test(t, w)
	})
}

func TestOrdersThatFindTheGateFreeNeedNoJob(t *testing.T) {
	unguarded(t, 1, "", func(t *testing.T, w *world) {
		w.sendDirect(30, 200*time.Millisecond)
		w.requireEachWrittenOnce(time.Minute)
		require.Equal(t, 1, w.tally.counts["job"], "only the first finds no lease")
	})
}

func TestARateOrABudgetLetsNoJobBeDirect(t *testing.T) {
	for _, settings := range []string{", rate: 100/s", ", budget: {calls: 1000}"} {
		unguarded(t, 1, settings, func(t *testing.T, w *world) {
			w.sendDirect(10, 200*time.Millisecond)
			w.requireEachWrittenOnce(time.Minute)
			require.Equal(t, 10, w.tally.counts["job"], settings)
		})
	}
}

func TestADirectClaimThatGetsNoReplyNeedsNoPerson(t *testing.T) {
	for name, lose := range map[string]func(*world, func()){
		"it was lost":       func(*world, func()) {},
		"it was stored":     func(_ *world, store func()) { store() },
		"it is stored late": func(w *world, store func()) { w.running.Go(func() { time.Sleep(200 * time.Millisecond); store() }) },
	} {
		for _, writers := range []int{1, 2} {
			t.Run(fmt.Sprint(name, ", with writers: ", writers), func(t *testing.T) {
				unguarded(t, writers, ", timeout: 2m, retry: {first: 1s}", func(t *testing.T, w *world) {
					w.loseDirectClaim = func(store func()) {
						w.tally.add("lost")
						lose(w, store)
					}
					w.sendDirect(60, 100*time.Millisecond)
					w.requireEachWrittenOnce(time.Minute)
					require.Greater(t, w.tally.counts["lost"], 10)
				})
			})
		}
	}
}

func TestASlowDirectCallIsRetriedWithoutWaitingOutItsTimeout(t *testing.T) {
	for _, writers := range []int{1, 2} {
		unguarded(t, writers, ", timeout: 2m, retry: {first: 1s}, concurrency: 40", func(_ *testing.T, w *world) {
			var failed sync.Map
			w.serve = func(ctx context.Context, request *destination.Request) run.Reply {
				url := request.Preview().URL
				if _, again := failed.LoadOrStore(url, true); !again && strings.HasSuffix(url, "9") {
					time.Sleep(5 * time.Second)
					return unavailable.reply
				}
				return w.remote.serve(ctx, request)
			}
			w.sendDirect(80, 100*time.Millisecond)
			w.requireEachWrittenOnce(time.Minute)
		})
	}
}

func TestNoDirectJobOvertakesTheQueue(t *testing.T) {
	unguarded(t, 1, ", concurrency: 1", func(t *testing.T, w *world) {
		var served []int
		w.remote.decide = func(_ *destination.Request, of write) fate {
			n, _ := strconv.Atoi(of.order)
			served = append(served, n)
			return works
		}
		w.sendDirect(300, 20*time.Millisecond) // a call takes 50 ms on average, and the slot is free for a moment after each
		w.requireEachWrittenOnce(time.Minute)
		const waitingForSlot = 250 / 20 // those may pass one that has given up
		for place, n := range served {
			require.InDelta(t, n, place, waitingForSlot, "%v", served)
		}
	})
}
