package watchdog

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const writeStep = "{name: write, to: kho, path: /slips}"

// before is the edit that puts a step before the slip flow's write.
func before(step string) []string { return []string{writeStep, step + ", " + writeStep} }

var sequence atomic.Uint64

// order applies a record with these fields to the slip flow's run, which it opens if need be.
func (f *fixture) order(key int, fields string) *pb.Run {
	slip, _ := flow.Find(f.Config.Get(), "hoa", "slip")
	a := slip.Classify(&pb.Input{Source: "web", EventSequence: sequence.Add(1)}, flow.Stored(fmt.Sprintf(`{"id":%d%s}`, key, fields)))
	_, err := f.Ledger.Admit(f.Context(), a)
	require.NoError(f, err)
	return f.get(&pb.Run{Id: a.RunID()})
}

// write finishes a run's current unit. The run keeps its record, as if that had been recalled.
func (f *fixture) write(r *pb.Run) {
	slip, _ := flow.Of(f.Config.Get(), r)
	f.change(r, func(r *pb.Run) error {
		record, end := r.Input.Record, run.AttemptEnd{Unit: run.UnitAt(r.Job), Reply: run.Reply{Outcome: run.OK, Result: "{}"}}
		run.Record(r, slip.Plan(), run.Policy{}, end, f.Bus.Now())
		r.Input.Record = record
		return nil
	})
}

func (f *fixture) awaitJob(r *pb.Run) {
	f.Helper()
	f.eventually("a job", func() bool { return f.get(r).Job != nil })
}

func TestEachDueRunWakesOnceAndNotEarly(t *testing.T) {
	t.Parallel()
	f := setUp(t, before("{name: pause, wait: 1s}")...)
	f.start()
	f.start()
	var runs []*pb.Run
	for key := range 200 {
		runs = append(runs, f.order(key, ""))
	}
	for _, r := range runs {
		f.awaitJob(r)
		require.False(t, f.get(r).Job.Since.AsTime().Before(r.Wait.Due.AsTime()))
	}
	f.eventually("a job for each", func() bool { return f.stored(bus.Jobs) >= len(runs) })
	require.Equal(t, len(runs), f.stored(bus.Jobs))
}

func TestASleepingRunCostsNoReadAndIsNoBacklog(t *testing.T) {
	t.Parallel()
	f := setUp(t, append(before("{name: pause, wait: 7d}"), "max_wait: 24h", "max_wait: 1s", "error_rate: 100%", "backlog: 1s")...)
	r := f.newRun("hoa", "slip", 1, f.Bus.Now().Add(-48*time.Hour))
	require.NoError(t, f.Ledger.Save(t.Context(), &ledger.Entry{Run: r}))
	pass, w := f.wholePass(), f.idle()
	require.NoError(t, w.waker.WakeDue(t.Context(), f.Config.Get()))
	require.NoError(t, w.waker.WakeOutdated(t.Context(), f.Config.Get()))
	revived, err := f.Ledger.ReviveAll(t.Context(), f.Bus, f.Index)
	require.NoError(t, err)
	require.Zero(t, revived)
	require.Zero(t, pass())
	firing, err := f.Alerts.Firing(t.Context())
	require.NoError(t, err)
	require.Empty(t, firing)
}

func TestAReloadReachesSleepingRuns(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		edits []string
		holds func(was, is *pb.Run) bool
	}{
		"shortened": {before("{name: pause, wait: 1s}"), func(_, is *pb.Run) bool { return is.Job != nil }},
		"removed":   {nil, func(_, is *pb.Run) bool { return is.Job != nil }},
		"lengthened": {before("{name: pause, wait: 8d}"), func(was, is *pb.Run) bool {
			return is.Wait.GetDue().AsTime().Sub(was.Wait.Due.AsTime()) == 24*time.Hour
		}},
		"flow gone": {[]string{"[slip, other]", "[other]"}, func(_, is *pb.Run) bool { return is.Death.GetClass() == run.ClassConfig }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, before("{name: pause, wait: 7d}")...)
			r := f.order(1, "")
			f.start()
			f.Config.Set(f.load(c.edits...))
			f.eventually(name, func() bool { return c.holds(r, f.get(r)) })
		})
	}
}

func TestAWatchdogWithAnOlderConfigLeavesARunAloneForAWhile(t *testing.T) {
	t.Parallel()
	f := setUp(t, before("{name: pause, wait: 1s}")...)
	f.Bus.Settings.AckWait.Duration = time.Hour
	w, older := f.idle(), f.load()
	require.NoError(t, w.waker.WakeOutdated(t.Context(), older))
	r := f.store(1, func(r *pb.Run) { r.Wait.Due = ago(time.Second) })
	for _, c := range []func() error{
		func() error { return w.waker.WakeOutdated(t.Context(), older) },
		func() error { return w.waker.WakeDue(t.Context(), older) },
		func() error { return w.waker.WakeOutdated(t.Context(), f.load("[slip, other]", "[other]")) },
	} {
		require.NoError(t, c())
		require.NotNil(t, f.get(r).Wait)
	}
}

func TestARunWaitsForTheOwnerOfAValueUntilItMovesOn(t *testing.T) {
	t.Parallel()
	f := setUp(t, before("{name: customer, once: .customer, to: kho, path: /customers, body: {code: .customer}}")...)
	w, owner := f.idle(), f.order(1, `,"customer":7`)
	waitFor := func(key int, ownerID string) *pb.Run {
		r := f.order(key, `,"customer":7`)
		e, _ := f.Ledger.Get(t.Context(), ownerID) // one that is gone has no revision
		f.change(r, func(r *pb.Run) error {
			due := timestamppb.New(f.Bus.Now().Add(time.Hour))
			r.State, r.Job, r.Wait = run.Waiting, nil, &pb.Wait{Step: "customer", Due: due, Owner: ownerID, OwnerRevision: e.Revision}
			return nil
		})
		return r
	}
	waiter, orphan := waitFor(2, owner.Id), waitFor(3, "hoa_slip_gone")
	f.change(owner, func(r *pb.Run) error { run.Defer(r); return nil })
	require.NoError(t, w.waker.WakeDue(t.Context(), f.Config.Get()))
	require.Nil(t, f.get(waiter).Job, "the owner is still at the step")
	require.NotNil(t, f.get(orphan).Job)

	f.write(owner)
	require.NoError(t, w.waker.WakeDue(t.Context(), f.Config.Get()))
	require.Equal(t, "customer", f.get(waiter).Job.GetStep())
}

func TestARunThatCannotBeWokenRaisesTheAlertAndHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	f := setUp(t, before("{name: pause, wait: 1s}")...)
	damaged, sound := f.order(1, ""), f.order(2, "")
	require.NoError(t, f.Index.CatchUp(t.Context()))
	_, err := f.Bus.JS.Publish(t.Context(), bus.Runs.Subject(run.LedgerKey(damaged.Id)), []byte("damaged"))
	require.NoError(t, err)
	f.start()
	f.awaitJob(sound)
	require.Contains(t, f.await(f.it, "watchdog", 1).Message, "keeps failing: wake")
}

func TestAnApprovalIsAskedOnceForEachQuestion(t *testing.T) {
	t.Parallel()
	f := setUp(t, before(`{name: boss, approve: {text: 'Sell for \(.total) to \(.customer.name)?', within: 4h}}`)...)
	const customer = `,"customer":{"name":"Trần Thị Bích"}`
	r := f.order(1, customer+`,"total":25000000`)
	f.start()
	f.start()
	told := func() bool { return !run.NeedsApprovalNotice(f.get(r)) }
	asked := f.await(f.staff, "approval", 1)
	require.Contains(t, asked.Message, "Sell for 25000000 to ***?")
	require.Contains(t, asked.Message, "approve or reject it at the link.")
	require.Equal(t, "https://motlan.example.vn/runs/"+r.Id, asked.Link)
	f.eventually("marked", told)
	f.order(1, customer+`,"total":25000000,"note":"the same question"`)
	require.True(t, told())

	f.order(1, customer+`,"total":30000000`)
	require.Contains(t, f.await(f.staff, "approval", 2).Message, "Sell for 30000000")
	f.eventually("marked", told)
	require.Equal(t, 2, f.stored(bus.Notices))
	rows, err := f.Index.Runs(t.Context(), index.RunFilter{Needs: run.NeedsApproval})
	require.NoError(t, err)
	require.False(t, rows[0].Manual, "an approval is no error")
}

func TestAnApprovalThatNobodyAnswersIsOverdue(t *testing.T) {
	t.Parallel()
	f := setUp(t, before(`{name: boss, approve: {text: 'Sell?', within: 1s}}`)...)
	r := f.order(1, "")
	f.start()
	require.Equal(t, run.ClassOverdue, f.awaitDeath(r).Class)
	require.Contains(t, f.await(f.staff, "dead_letter", 1).Message, "answer it, wait again or dismiss it")
}

func TestEachChangeIsToldWithWhatDiffers(t *testing.T) {
	t.Parallel()
	f := setUp(t, writeStep, "{name: write, to: kho, path: /slips, body: {quantity: .quantity, to: .customer.name, tel: .phone}}")
	r := f.order(1, `,"quantity":1,"customer":{"name":"Trần Thị Bích"},"phone":901234567`)
	f.write(r)
	f.start()
	f.order(1, `,"quantity":5,"customer":{"name":"Lê Văn Minh"},"phone":907654321`)
	told := f.await(f.staff, "changed", 1)
	require.Contains(t, told.Message, "- Step write: edited (quantity 1 → 5, tel, to)\n")
	require.NotContains(t, told.Message, "motlan")
	require.Equal(t, "https://motlan.example.vn/runs/"+r.Id, told.Link)

	f.order(1, `,"quantity":6,"customer":{"name":"Trần Thị Bích"},"phone":901234567`)
	require.Contains(t, f.await(f.staff, "changed", 2).Message, "(quantity 1 → 6)")
}

func TestTheDigestCountsApprovalsChangesAndSleepingRuns(t *testing.T) {
	t.Parallel()
	f := setUp(t, before(`{name: boss, when: .big, approve: {text: 'Sell?'}}, {name: pause, when: .later, wait: 7d}`)...)
	f.order(1, `,"big":true`)
	f.order(2, `,"later":true`)
	f.store(3, func(r *pb.Run) { r.Difference = &pb.Difference{Manual: pb.Manual_MANUAL_UNKNOWN, At: ago(time.Hour)} })
	f.remember("digest.hoa", &pb.Memo{At: ago(72 * time.Hour)})
	f.start()
	for _, line := range []string{
		"Awaiting a person now: 2, the oldest since", "to approve: 1; changed after they were written: 1", "as their flow says: 1",
	} {
		require.Contains(t, f.await(f.staff, "digest", 1).Message, line)
	}
}

func TestTheSweepKnowsACorrectionsDestination(t *testing.T) {
	t.Parallel()
	f := setUp(t, writeStep, "{name: write, to: kho, path: /slips, body: {n: .n}, amend: {to: spare, method: PUT, path: /slips}}")
	r := f.order(1, `,"n":1`)
	f.write(r)
	amending := f.order(1, `,"n":2`)
	require.Equal(t, "spare", amending.Job.GetDestination())
	f.purge(bus.Jobs)
	f.start()
	f.eventually("a fresh job", func() bool { return f.get(r).Tickets > amending.Tickets })
	require.Equal(t, "spare", f.get(r).Job.GetDestination())
}
