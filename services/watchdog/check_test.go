package watchdog

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/monitor/check"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func (f *fixture) event(body string) {
	_, err := f.Bus.PublishEvent(f.Context(), bus.Event{Shop: "hoa", Source: "web", Body: []byte(body)})
	require.NoError(f, err)
}

// remember stores a memo as an earlier watchdog would have.
func (f *fixture) remember(key string, m *pb.Memo) {
	store, err := f.Bus.Store(f.Context(), bus.Alerts)
	require.NoError(f, err)
	_, _, err = kv.Table[*pb.Memo]{Store: store}.Change(f.Context(), key, func(old *pb.Memo) bool {
		proto.Merge(old, m)
		return true
	})
	require.NoError(f, err)
}

func ago(d time.Duration) *timestamppb.Timestamp { return timestamppb.New(time.Now().Add(-d)) }

// pass makes one pass, as a watchdog that has just started.
func (f *fixture) pass() { require.NoError(f, f.idle().checker.Pass(f.Context(), f.Config.Get())) }

func TestSilenceFiresOnceAndTheNextEventResolvesIt(t *testing.T) {
	t.Parallel()
	f := setUp(t, "silence: off", "silence: 1h")
	f.remember("heard.hoa.web", &pb.Memo{At: ago(2 * time.Hour)})
	f.start()
	f.start()
	m := f.await(f.staff, "silence", 1)
	require.Equal(t, "firing", m.State)
	require.Contains(t, f.await(f.it, "silence", 1).Message, "/hooks/hoa/web")
	f.pass()
	require.Equal(t, 2, f.stored(bus.Notices))

	f.event("{}")
	require.Equal(t, "resolved", f.await(f.staff, "silence", 2).State)
	f.await(f.it, "silence", 2)
	f.purge(bus.Events) // as retention would
	f.pass()
	require.Equal(t, 4, f.stored(bus.Notices))
}

func TestASourceThatNeverSentCountsFromItsFirstStart(t *testing.T) {
	t.Parallel()
	f := setUp(t, "silence: off", "silence: 200ms")
	f.pass()
	require.Zero(t, f.stored(bus.Notices))
	f.eventually("silence, though each watchdog is new", func() bool { f.pass(); return f.stored(bus.Notices) > 0 })
}

// firing lists the alerts in force after one pass, as "kind shop about".
func (f *fixture) firing() (topics []string) {
	f.pass()
	alerts, err := f.idle().checker.Alerts.Firing(f.Context())
	require.NoError(f, err)
	for _, a := range alerts {
		require.NotContains(f, a.Title+a.Message, "alert.", "a text is missing")
		topics = append(topics, strings.Join(strings.Fields(a.Kind+" "+a.Shop+" "+a.About), " "))
	}
	return topics
}

func (f *fixture) setGate(g *pb.Gate) {
	store, err := f.Bus.Store(f.Context(), bus.Gates)
	require.NoError(f, err)
	_, _, err = kv.Table[*pb.Gate]{Store: store}.Change(f.Context(), "hoa.kho", func(old *pb.Gate) bool {
		proto.Reset(old)
		proto.Merge(old, g)
		return true
	})
	require.NoError(f, err)
}

func (f *fixture) reconciled(of flow.Flow, result alert.Reconciliation) error {
	return check.RecordReconciliation(f.Context(), f.idle().checker.Alerts, of, result, f.Bus.Now())
}

func dismissed(r *pb.Run) error { return run.Dismiss(r, nil, run.Act{At: time.Now()}) }

func TestEachAlertFiresOnceAndResolvesOnce(t *testing.T) {
	t.Parallel()
	deadFor := func(d time.Duration) func(*pb.Run) {
		return func(r *pb.Run) { run.Kill(r, run.ClassAuth, phrase.Verbatim("HTTP 401"), time.Now().Add(-d)) }
	}
	for want, c := range map[string]struct {
		edits    []string
		business bool
		// cause brings the trouble about, and returns what ends it.
		cause func(*fixture) func()
	}{
		"dead_letters hoa": {[]string{"dead_letters: 1000", "dead_letters: 2"}, true, func(f *fixture) func() {
			f.store(1, deadFor(0))
			r := f.store(2, deadFor(0))
			return func() { f.change(r, dismissed) }
		}},
		"oldest hoa": {nil, true, func(f *fixture) func() {
			r := f.store(1, deadFor(49*time.Hour))
			return func() { f.change(r, dismissed) }
		}},
		"error_rate hoa": {[]string{"100%", "40%"}, false, func(f *fixture) func() {
			for key := range 20 {
				f.store(key, deadFor(0))
				f.store(100+key, func(r *pb.Run) { r.CreatedAt = ago(24 * time.Hour) }) // these do not dilute it
				f.store(200+key, func(r *pb.Run) { r.CreatedAt = ago(24 * time.Hour) })
			}
			return func() {
				for key := range 40 {
					f.store(300+key, nil)
				}
			}
		}},
		"breaker hoa kho": {nil, false, func(f *fixture) func() {
			f.setGate(&pb.Gate{Breaker: &pb.Closure{Since: ago(time.Hour), Until: ago(0)}})
			return func() { f.setGate(&pb.Gate{}) }
		}},
		"budget hoa kho": {[]string{"max_wait: 24h", "budget: {calls: 5}"}, false,
			func(f *fixture) func() {
				today := time.Now().In(f.Config.Get().Shops["hoa"].Timezone.Location).Format(time.DateOnly)
				f.setGate(&pb.Gate{Spending: &pb.Spending{Day: today, Calls: 5}})
				return func() { f.Config.Set(f.load()) }
			}},
		"signatures hoa web": {nil, false, func(f *fixture) func() {
			for range 5 {
				require.NoError(f, intake.StoreRejection(f.Context(), f.Bus, intake.Rejection{Shop: "hoa", Source: "web"}, intake.MaxRejectedBytes))
			}
			return func() { f.purge(bus.Rejected) }
		}},
		"backlog hoa kho": {nil, false, func(f *fixture) func() {
			r := f.admit(1, func(r *pb.Run) { r.Job.Since = ago(time.Hour) })
			return func() { f.change(r, func(r *pb.Run) error { run.Skip(r, nil, time.Now()); return nil }) }
		}},
		"backlog hoa": {[]string{"100%", "100%, backlog: 50ms"}, false, func(f *fixture) func() {
			f.event("{}")
			return func() {
				feed, err := f.Bus.Feed(f.Context())
				require.NoError(f, err)
				require.NoError(f, feed.Pull(f.Context(), 1, func(d bus.Delivery) { require.NoError(f, d.Ack()) }))
			}
		}},
		"storage full": {[]string{"ack_wait: 200ms", "max_storage: 2MiB"}, false, func(f *fixture) func() {
			f.event(strings.Repeat("x", 1<<20))
			return func() { f.purge(bus.Events) }
		}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, c.edits...)
			require.Empty(t, f.firing())
			end := c.cause(f)
			f.eventually("it fires", func() bool { return f.firing() != nil })
			require.Equal(t, []string{want}, f.firing())
			end()
			f.eventually("it resolves", func() bool { return f.firing() == nil })

			f.background(func(ctx context.Context) error { f.idle().sendNotices(ctx); return nil })
			audience, kind := f.it, strings.Fields(want)[0]
			if c.business {
				audience = f.staff
			}
			require.Equal(t, "firing", f.await(audience, kind, 1).State)
			require.Equal(t, "resolved", f.await(audience, kind, 2).State)
			require.Equal(t, 2, f.stored(bus.Notices))
		})
	}
}

func TestAReconciliationRaisesRenewsAndClearsItsAlert(t *testing.T) {
	t.Parallel()
	listing := "path: /slips}]\n    reconcile: {source: {to: kho, path: /orders, items: .orders}}"
	f := setUp(t, "path: /slips}]", listing)
	slip, _ := flow.Find(f.Config.Get(), "hoa", "slip")
	report := func(r alert.Reconciliation) { require.NoError(t, f.reconciled(slip, r)) }
	report(alert.Reconciliation{Absent: []string{"7"}})
	report(alert.Reconciliation{Absent: []string{"7"}})
	require.Equal(t, []string{"reconcile hoa slip"}, f.firing())
	require.Equal(t, 2, f.stored(bus.Notices), "one for each audience")
	report(alert.Reconciliation{Absent: []string{"7"}, Duplicated: []string{"8"}})
	report(alert.Reconciliation{Checked: 9})
	require.Empty(t, f.firing())
	require.Equal(t, 2*3, f.stored(bus.Notices))

	report(alert.Reconciliation{Incomplete: phrase.Verbatim("HTTP 500")})
	f.Config.Set(f.load())
	require.Empty(t, f.firing(), "the flow is no longer reconciled")
}

func TestADeadLetterThatNobodyTakesIsEscalatedOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	old := func(class pb.Class, age time.Duration, assignee string) func(*pb.Run) {
		return func(r *pb.Run) {
			run.Kill(r, class, phrase.Verbatim("refused"), time.Now().Add(-age))
			r.Death.Told, r.Assignee = true, assignee
		}
	}
	f.store(1, old(run.ClassBusiness, 2*time.Hour, ""))
	f.store(2, old(run.ClassUnknown, time.Hour, ""))
	f.store(3, old(run.ClassBusiness, time.Hour, "Minh"))
	f.store(4, old(run.ClassAuth, time.Hour, ""))
	f.store(5, old(run.ClassBusiness, time.Minute, ""))
	f.start()
	require.Regexp(t, `(?s)Nobody has taken 2 orders.*Orders: #1, #2\n`, f.await(f.it, "dead_letter", 1).Message)
	f.remember("escalated.hoa", &pb.Memo{At: ago(time.Hour)})
	f.pass()
	require.Equal(t, 1, f.stored(bus.Notices))
}

func TestTheDigestSumsUpYesterdayOnce(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	yesterday := time.Now().Add(-24 * time.Hour)
	for key, edit := range []func(*pb.Run){
		func(r *pb.Run) { run.Skip(r, nil, yesterday.Add(90*time.Second)) },
		func(r *pb.Run) { run.Skip(r, nil, yesterday.Add(time.Second)) },
		func(r *pb.Run) {
			run.Kill(r, run.ClassAuth, phrase.Verbatim("HTTP 401"), yesterday)
			r.Death.Told = true
		},
		func(r *pb.Run) { run.Skip(r, nil, time.Now()); r.CreatedAt = ago(time.Hour) },
	} {
		f.store(key, func(r *pb.Run) { r.CreatedAt = timestamppb.New(yesterday); edit(r) })
	}
	f.store(0, func(r *pb.Run) { // the first order again, in another flow
		r.Id, r.Flow, r.CreatedAt = run.ID("hoa", "bill", run.Key{Kind: run.PlainKey, Text: "0"}), "bill", timestamppb.New(yesterday)
		run.Skip(r, nil, yesterday.Add(time.Second))
	})
	f.setGate(&pb.Gate{Spending: &pb.Spending{
		Day: yesterday.In(f.Config.Get().Shops["hoa"].Timezone.Location).Format(time.DateOnly), Calls: 6, Money: 1200,
	}})
	slip, _ := flow.Find(f.Config.Get(), "hoa", "slip")
	require.NoError(t, f.reconciled(slip, alert.Reconciliation{Checked: 3}))
	f.pass()
	require.Zero(t, f.stored(bus.Notices), "it fell due before the first start")

	f.remember("digest.hoa", &pb.Memo{At: ago(72 * time.Hour)})
	f.remember("digest._all", &pb.Memo{At: ago(72 * time.Hour)})
	f.start()
	f.start()
	for _, c := range []*channel{f.staff, f.it} {
		for _, line := range []string{
			"Orders: 3, of which 1 needed a person (33.3%)", "Longest wait: 1 minute 30 seconds",
			"Awaiting a person now: 1, the oldest since", "Cost: 1,200 (calls: 6)", "slip: 3 checked. All agree.",
		} {
			require.Contains(t, f.await(c, "digest", 1).Message, line)
		}
	}
	f.pass()
	require.Equal(t, 2, f.stored(bus.Notices))
}

func TestTheDigestRatesAWeekOfAIOutput(t *testing.T) {
	t.Parallel()
	f := setUp(t, `spare: {type: http`, `spare: {type: ai, model: small`,
		"to: kho, path: /slips", "to: spare, prompt: Read it, input: .id, schema: {type: object}")
	store := func(flowName string, key, daysAgo int, outcome pb.Outcome) {
		r := f.newRun("hoa", flowName, key, time.Now().Add(time.Duration(-daysAgo)*24*time.Hour))
		run.Skip(r, nil, time.Now())
		r.Steps = []*pb.Step{{Name: "write", Attempts: []*pb.Attempt{{Outcome: outcome}, {Outcome: outcome}}}}
		require.NoError(t, f.Ledger.Save(t.Context(), &ledger.Entry{Run: r}))
	}
	for daysAgo, outcome := range map[int]pb.Outcome{
		0: run.BadOutput, 1: run.OK, 2: run.Retry, 3: run.OK, 7: run.BadOutput, 8: run.BadOutput,
	} {
		store("slip", daysAgo, daysAgo, outcome)
	}
	store("other", 1, 1, run.OK)
	f.remember("digest.hoa", &pb.Memo{At: ago(72 * time.Hour)})
	f.start()
	require.Contains(t, f.await(f.staff, "digest", 1).Message, "Bad AI output in the last 7 days: 1 of 4 orders (25%)")
}

func TestAListThatCannotBeReadReachesThoseWhoCanRepairIt(t *testing.T) {
	t.Parallel()
	f := setUp(t, "path: /slips}]", "path: /slips}]\n    reconcile: {source: {to: kho, path: /orders, items: .orders}}")
	slip, _ := flow.Find(f.Config.Get(), "hoa", "slip")
	require.NoError(t, f.reconciled(slip, alert.Reconciliation{Incomplete: phrase.Verbatim("HTTP 401")}))
	require.Equal(t, 2, f.stored(bus.Notices))
	f.start()
	require.Regexp(t, `(?s)HTTP 401.*motlan reconcile hoa slip`, f.await(f.it, "reconcile", 1).Message)
}
