package simulation

import (
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/store/gatestore"
)

const withLookup = `, lookup: {path: '/slip/\(.id)', found: .}`

// oneWrite runs a test with two writers on a one-step flow, with default settings but for those given.
func oneWrite(t *testing.T, settings, step string, test func(*testing.T, *world)) {
	c := configtest.Load(t, oneWriteConfig(settings, step))
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, c, 1)
		w.startWriter()
		w.startWriter()
		test(t, w)
	})
}

func oneWriteConfig(settings, step string) string {
	return `
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [secret]}}
    destinations: {kho: {type: http, url: "http://kho.test"` + settings + `}}
    flows: [flow]
flows:
  flow: {on: {source: web}, key: .id, steps: [{name: slip, to: kho, path: '/slip/\(.id)'` + step + `}]}
`
}

func (w *world) requireEachWrittenOnce(within time.Duration) {
	w.t.Helper()
	require.True(w.t, w.await(within, w.allDone), "%d done, %d dead of %d", w.count(run.Done), w.count(run.Dead), len(w.ids))
	for n := range w.ids {
		require.Equal(w.t, 1, w.remote.written(write{"slip", strconv.Itoa(n)}), "order %d", n)
	}
}

func (w *world) gateStore() (*gatestore.Store, *config.Destination) {
	return gatestore.New(&w.gates, time.Now), w.flow.To(w.flow.Steps[0])
}

func TestATwoHourOutageNeedsNoPersonAndCostsLittle(t *testing.T) {
	const outage = 2 * time.Hour
	type behaviour func(elapsed time.Duration, lookup bool) fate
	always := func(f fate) behaviour { return func(time.Duration, bool) fate { return f } }
	onlyWrites := func(f fate) behaviour {
		return func(_ time.Duration, lookup bool) fate { return map[bool]fate{true: works, false: f}[lookup] }
	}
	for name, c := range map[string]struct {
		step string
		behaviour
	}{
		"503":                   {"", always(unavailable)},
		"429":                   {"", always(throttles)},
		"refused":               {"", always(unreachable)},
		"all hangs":             {withLookup, always(hangs)},
		"writes hang":           {withLookup, onlyWrites(hangs)},
		"writes land then hang": {withLookup, onlyWrites(commitsAndHangs(0))},
		"one after another": {withLookup, func(elapsed time.Duration, _ bool) fate {
			return []fate{unavailable, throttles, unreachable, hangs}[elapsed*4/outage]
		}},
	} {
		for _, waiting := range []int{1, 1000} {
			t.Run(fmt.Sprintf("%s/%d", name, waiting), func(t *testing.T) {
				oneWrite(t, "", c.step, func(t *testing.T, w *world) {
					began := time.Now()
					w.remote.decide = func(request *destination.Request, _ write) fate {
						if elapsed := time.Since(began); elapsed < outage {
							return c.behaviour(elapsed, request.Lookup)
						}
						return works
					}
					w.admit(waiting)
					time.Sleep(outage)
					w.requireEachWrittenOnce(90 * time.Minute)
					w.end()
					t.Logf("%d failed calls", w.remote.failedCalls)
					require.Less(t, w.remote.failedCalls, 50)
				})
			})
		}
	}
}

func TestTwoWritersShareTheRateAndABacklogDrainsAtIt(t *testing.T) {
	for rate, perSecond := range map[string]float64{"2/s": 2, "25/s": 25, "6/m": 0.1} {
		t.Run(rate, func(t *testing.T) {
			oneWrite(t, ", rate: "+rate, withLookup, func(t *testing.T, w *world) {
				gates, to := w.gateStore()
				require.NoError(t, gates.Pause(w.ctx, to, "Lan", ""))
				time.Sleep(time.Second)
				w.admit(60)
				time.Sleep(time.Hour)
				require.Zero(t, w.remote.callCount())
				require.NoError(t, gates.Resume(w.ctx, to))
				w.requireEachWrittenOnce(time.Hour)
				w.end()

				calls, interval := w.remote.calls, time.Duration(float64(time.Second)/perSecond)
				require.Len(t, calls, 120, "lookups are paced too")
				const claiming = 10 * time.Millisecond // between a write's turn and its sending
				for i := range calls[1:] {
					require.Greater(t, calls[i+1].Sub(calls[i]), interval-claiming)
				}
				require.Less(t, calls[119].Sub(calls[0]), 130*interval)
			})
		})
	}
}

func TestTwoWritersShareTheConcurrency(t *testing.T) {
	for _, concurrency := range []int{1, 3, 8} {
		oneWrite(t, fmt.Sprint(", concurrency: ", concurrency), "", func(t *testing.T, w *world) {
			w.admit(200)
			w.requireEachWrittenOnce(time.Minute)
			w.end()
			require.Equal(t, concurrency, w.remote.peak)
		})
	}
}

func TestTheBudgetIsSpentExactlyAndComesBackAtLocalMidnight(t *testing.T) {
	for settings, overshoot := range map[string]int{
		", budget: {calls: 70}":                  0,
		", cost: 0.1, budget: {money: 7.05}":     0,
		", cost: .price, budget: {money: 14000}": 8,
	} {
		t.Run(settings, func(t *testing.T) {
			oneWrite(t, settings, "", func(t *testing.T, w *world) {
				priced := works
				priced.reply.Cost = 200
				w.remote.decide = func(*destination.Request, write) fate { return priced }
				w.admit(100)
				time.Sleep(16 * time.Hour) // virtual time begins at 07:00 in Vietnam
				require.GreaterOrEqual(t, w.remote.callCount(), 70)
				require.LessOrEqual(t, w.remote.callCount(), 70+overshoot)

				gates, to := w.gateStore()
				g, err := gates.Read(w.ctx, to)
				require.NoError(t, err)
				calls, _ := g.Spent(time.Now())
				require.Equal(t, w.remote.callCount(), calls)
				require.Equal(t, gate.BudgetSpent, g.Shut(time.Now())[0].Kind)
				w.requireEachWrittenOnce(70 * time.Minute)
			})
		})
	}
}

func TestTwoBadOrdersDoNotKeepTheBreakerOpen(t *testing.T) {
	oneWrite(t, "", "", func(t *testing.T, w *world) {
		w.remote.decide = func(_ *destination.Request, of write) fate {
			return map[bool]fate{true: unavailable, false: works}[of.order == "0" || of.order == "1"]
		}
		w.admit(2)
		gates, to := w.gateStore()
		require.True(t, w.await(10*time.Minute, func() bool {
			g, _ := gates.Read(w.ctx, to)
			return len(g.Shut(time.Now())) > 0
		}))
		w.admit(50)
		require.True(t, w.await(20*time.Minute, func() bool { return w.count(run.Done) == 50 }))
	})
}

func TestAnExpiredTokenKillsAHandfulOfRuns(t *testing.T) {
	oneWrite(t, "", "", func(t *testing.T, w *world) {
		mended := time.Now().Add(8 * time.Hour)
		w.remote.decide = func(*destination.Request, write) fate {
			return map[bool]fate{true: forbids, false: works}[time.Now().Before(mended)]
		}
		w.admit(300)
		time.Sleep(9 * time.Hour)
		require.LessOrEqual(t, w.count(run.Dead), 12, "the breaker's five, and the seven others in flight")
		require.Equal(t, 300, w.count(run.Dead)+w.count(run.Done))
	})
}

func TestAHundred429sUseNoAttemptAndNoDelivery(t *testing.T) {
	oneWrite(t, ", retry: {attempts: 1}", "", func(t *testing.T, w *world) {
		throttled := throttles
		throttled.reply.RetryAfter = 2 * time.Second
		w.remote.decide = func(*destination.Request, write) fate {
			return map[bool]fate{true: throttled, false: works}[w.remote.callCount() < 100]
		}
		w.admit(1)
		w.requireEachWrittenOnce(10 * time.Minute)
		w.end()
		require.Empty(t, w.jobs.Exhausted())
		require.Len(t, w.remote.calls, 101)
		for i := range 100 {
			require.GreaterOrEqual(t, w.remote.calls[i+1].Sub(w.remote.calls[i]), 2*time.Second)
		}
	})
}
