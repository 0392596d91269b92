package simulation

import (
	"context"
	"fmt"
	"slices"
	"strconv"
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

// oneProcess has one unguarded write, so that any doubt ends in a dead letter.
func oneProcess(t *testing.T, settings string, test func(*testing.T, *world)) {
	c := configtest.Load(t, oneWriteConfig(settings, ""))
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, c, 1)
		w.startWriter()
		time.Sleep(time.Second)
		test(t, w)
	})
}

func TestOrdersThatFindTheGateFreeNeedNoJob(t *testing.T) {
	oneProcess(t, "", func(t *testing.T, w *world) {
		w.sendDirect(30, 200*time.Millisecond)
		w.requireEachWrittenOnce(time.Minute)
		require.Equal(t, 1, w.tally.counts["job"], "only the first finds no lease")
	})
}

func TestARateOrABudgetLetsNoJobBeDirect(t *testing.T) {
	for _, settings := range []string{", rate: 100/s", ", budget: {calls: 1000}"} {
		oneProcess(t, settings, func(t *testing.T, w *world) {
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
		t.Run(name, func(t *testing.T) {
			oneProcess(t, "", func(t *testing.T, w *world) {
				w.loseDirectClaim = func(store func()) {
					w.tally.add("lost")
					lose(w, store)
				}
				w.sendDirect(10, 200*time.Millisecond)
				w.requireEachWrittenOnce(time.Hour)
				require.Positive(t, w.tally.counts["lost"])
			})
		})
	}
}

func TestASlowDirectCallIsRetriedWithoutWaitingOutItsTimeout(t *testing.T) {
	oneProcess(t, ", timeout: 2m, retry: {first: 1s}", func(_ *testing.T, w *world) {
		mended := time.Now().Add(3 * time.Second)
		w.serve = func(ctx context.Context, request *destination.Request) run.Reply {
			if time.Now().Before(mended) && request.Preview().URL == "http://kho.test/slip/1" {
				time.Sleep(5 * time.Second)
				return unavailable.reply
			}
			return w.remote.serve(ctx, request)
		}
		w.sendDirect(2, 300*time.Millisecond)
		w.requireEachWrittenOnce(20 * time.Second)
	})
}

func TestNoDirectJobOvertakesTheQueue(t *testing.T) {
	oneProcess(t, ", concurrency: 1", func(t *testing.T, w *world) {
		var served []int
		w.remote.decide = func(_ *destination.Request, of write) fate {
			n, _ := strconv.Atoi(of.order)
			served = append(served, n)
			return works
		}
		w.sendDirect(300, 45*time.Millisecond) // a call takes 50 ms on average, so the queue comes and goes
		w.requireEachWrittenOnce(time.Minute)
		require.True(t, slices.IsSorted(served), "%v", served)
	})
}
