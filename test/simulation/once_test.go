package simulation

import (
	"flag"
	"fmt"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var seeds = flag.Uint64("seeds", 150, "how many seeds the simulation plays")

const (
	orders  = 8
	timeout = 10 * time.Second
	settle  = 30 * time.Second
)

// threeWrites has one step for each way of settling doubt: a lookup, a key, a person.
func threeWrites(t *testing.T, s sabotage) *config.Config {
	claimed := settle
	if s.noSettle {
		claimed = 50 * time.Millisecond
	}
	return configtest.Load(t, fmt.Sprintf(`
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [secret]}}
    destinations:
      plain: {type: http, url: "http://plain.test", settle: %s, concurrency: 3, retry: &quick {attempts: 3, first: 1s, max: 20s},
              breaker: &short {cooldown: 5s, max_cooldown: 20s}}
      keyed: {type: http, url: "http://keyed.test", idempotency: {window: 5m}, retry: *quick, breaker: *short}
    flows: [flow]
flows:
  flow:
    on: {source: web}
    key: .id
    steps:
      - {name: asked, to: plain, path: '/asked/\(.id)', lookup: {path: '/asked/\(.id)', found: ., first: false}}
      - {name: keyed, to: keyed, path: '/keyed/\(.id)'}
      - {name: blind, to: plain, path: '/blind/\(.id)'}
`, claimed))
}

// play runs one seed and returns the promises that it saw broken.
func play(t *testing.T, c *config.Config, seed uint64, s sabotage, seen map[string]int) (broken []string) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, c, seed)
		w.mishaps, w.sabotage = 0.015, s
		w.troubleCalls(0.35)
		for range 3 {
			w.startWriter()
		}
		for n := range orders {
			w.ids = append(w.ids, w.arrival(n).RunID())
			w.running.Go(func() { w.classify(n) })
			w.running.Go(func() { w.classify(n) })
		}
		w.every(5*time.Second, w.buryExhausted)
		w.every(20*time.Second, w.attend)
		w.every(20*time.Second, w.attend)
		w.every(3*time.Minute, w.loseQueue)

		broken = w.judge(seen)
	})
	return broken
}

func (w *world) troubleCalls(often chance) {
	w.remote.decide = func(*destination.Request, write) fate {
		lag := w.dice.upTo(timeout + settle - time.Second)
		troubles := []fate{unavailable, throttles, refuses, forbids, resets, hangs,
			commitsAndHangs(0), commitsAndHangs(lag), resetsAndCommits(lag)}
		if w.dice.roll(often) {
			return troubles[w.dice.pick(len(troubles))]
		}
		return works
	}
}

// judge ends the world, adds its tally to seen, and returns the promises that were broken.
func (w *world) judge(seen map[string]int) (broken []string) {
	if !w.await(3*time.Hour, w.allDone) {
		broken = append(broken, fmt.Sprintf("only %d of %d runs ended", w.count(run.Done), len(w.ids)))
	}
	w.end() // frozen writers thaw and late writes land
	for n := range w.ids {
		for _, step := range w.flow.Steps {
			if times := w.remote.written(write{step.Name, strconv.Itoa(n)}); times != 1 {
				broken = append(broken, fmt.Sprintf("step %s of order %d was written %d times", step.Name, n, times))
			}
		}
	}
	for what, count := range w.tally.counts {
		seen[what] += count
	}
	return broken
}

func (w *world) every(period time.Duration, do func()) {
	w.running.Go(func() {
		for w.ctx.Err() == nil {
			time.Sleep(w.dice.upTo(2 * period))
			do()
		}
	})
}

// classify delivers an order's event until a classifier gets through it.
func (w *world) classify(n int) {
	for w.ctx.Err() == nil {
		time.Sleep(w.dice.upTo(10 * time.Second))
		ctx, p := w.newProcess()
		_, err := ledger.New(p.store(&w.runs), p, w.live).Admit(ctx, w.arrival(n))
		if p.cancel(); err == nil {
			return
		}
	}
}

// buryExhausted does as the watchdog does with an advisory.
func (w *world) buryExhausted() {
	for _, job := range w.jobs.Exhausted() {
		e, _ := w.ledger.Change(w.ctx, job.Run, func(r *pb.Run) error {
			if !run.IsCurrentJob(r, job.Ticket, job.Sequence) {
				return ledger.ErrUnchanged
			}
			run.Kill(r, run.ClassExhausted, phrase.Verbatim("out of deliveries"), time.Now())
			return nil
		})
		_ = w.ledger.Publish(w.ctx, e.Run)
	}
}

// loseQueue is harsher than a restart of the embedded server, since the writers live on with the jobs they hold.
func (w *world) loseQueue() {
	w.jobs.Lose()
	for _, id := range w.ids {
		if e, err := w.ledger.Get(w.ctx, id); err == nil && e.Job != nil {
			w.tally.add("lost job")
			_ = w.ledger.Revive(w.ctx, id)
		}
	}
}

// attend is an impatient but honest person: they hurry waiting runs and replay dead ones at once,
// and settle a doubtful write by looking in the destination when it has had time to land.
func (w *world) attend() {
	for n, id := range w.ids {
		_, _ = w.ledger.Change(w.ctx, id, func(r *pb.Run) error {
			act, doubted := run.Act{By: "person", At: time.Now()}, run.Unsettled(r)
			replay := run.Replay{Act: act, Arrival: w.arrival(n), Lookup: doubted.GetName() == "asked"}
			switch {
			case r.State == run.Waiting && len(r.Decisions) < 4 && w.dice.roll(0.5): // each restarts a wait for settle
				w.tally.add("try now")
				return run.TryNow(r, act)
			case r.State != run.Dead:
				return ledger.ErrUnchanged
			case doubted == nil || replay.Lookup:
				w.tally.add("replay")
				return replay.Apply(r)
			case time.Since(r.Death.At.AsTime()) < timeout+settle:
				return ledger.ErrUnchanged
			case w.remote.written(write{doubted.Name, strconv.Itoa(n)}) > 0:
				w.tally.add("confirm")
				return run.Confirm(r, w.flow.Plan(), act, "", false)
			}
			w.tally.add("replay as not done")
			replay.NotDone = true
			return replay.Apply(r)
		})
	}
}

func TestEachStepIsWrittenOnceAndEveryRunEnds(t *testing.T) {
	c, seen := threeWrites(t, sabotage{}), map[string]int{}
	for seed := range *seeds {
		require.Empty(t, play(t, c, seed, sabotage{}, seen), "seed %d", seed)
	}
	expected := []string{"spare job", "lost job", "try now", "replay", "confirm", "replay as not done"}
	for _, action := range []string{"read", "claim", "call", "swap", "publish", "ack"} {
		for _, mishap := range []string{"crash", "loss"} {
			expected = append(expected, mishap+" before "+action, mishap+" after "+action)
		}
	}
	for _, what := range append(expected, "freeze before call", "freeze after call") {
		require.Positive(t, seen[what], "the seeds never met: %s", what)
	}
}

func TestTheSimulationNoticesAMissingSafeguard(t *testing.T) {
	for name, s := range map[string]sabotage{
		"no intent": {noIntent: true}, "blind retry": {blindRetry: true}, "no settling": {noSettle: true},
	} {
		t.Run(name, func(t *testing.T) {
			c := threeWrites(t, s)
			var broken []string
			for seed := uint64(0); seed < *seeds && broken == nil; seed++ {
				broken = play(t, c, seed, s, map[string]int{})
			}
			require.Regexp(t, `written [2-9] times`, fmt.Sprint(broken))
		})
	}
}
