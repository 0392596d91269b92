package flow

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A life takes one order through a flow whose calls all succeed, and tells what was sent and how the run stands.
type life struct {
	*testing.T
	flow    Flow
	run     *pb.Run
	now     time.Time
	records []string
	// held keeps the writer from working, and forgets says that events are no longer stored.
	held, forgets bool
}

func newLife(t *testing.T, flow string) *life {
	l := &life{T: t, now: time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC)}
	l.reload(flow)
	return l
}

func (l *life) reload(flow string) {
	l.flow, _ = Find(configtest.Load(l, `
version: 1
shops:
  shop:
    sources: {web: {platform: haravan, secrets: [secret]}, ghn: {platform: token, secrets: [other]}}
    destinations: {kho: {type: http, url: "http://kho.test"}}
    flows: [flow]
flows:
  flow:
    on: {source: web, events: [orders/create], updates: [orders/updated]}
    key: .id
    version: .v
`+flow), "shop", "flow")
}

// gets delivers a record with these fields, and checks its effect and all that follows.
func (l *life) gets(event, fields, want string) {
	l.Helper()
	record := `{"id":1,` + fields + `}`
	l.records = append(l.records, record)
	input := &pb.Input{EventType: "orders/" + event, EventSequence: uint64(len(l.records))}
	a := l.flow.Classify(input, Stored(record))
	if event == "callback" {
		a = l.flow.Callbacks("ghn", input, Stored(record))[0]
	}
	var effect pb.Effect
	if l.run == nil {
		l.run, effect = run.Open(a, l.now)
	} else {
		if in := l.run.Input; in.Record == "" && in.Hash != "" && !l.forgets {
			in.Record = l.records[in.EventSequence-1]
		}
		effect, _ = run.Inform(l.run, a, l.now)
	}
	require.Equal(l, want, effect.Name()+": "+l.work())
}

func (l *life) after(d time.Duration, want string) {
	l.Helper()
	l.now = l.now.Add(d)
	run.Wake(l.run, l.flow.Plan(), l.now)
	require.Equal(l, want, l.work())
}

func (l *life) decides(decide func(*pb.Run, run.Plan, run.Act) error, want string) {
	l.Helper()
	require.NoError(l, decide(l.run, l.flow.Plan(), run.Act{By: "lan", At: l.now}))
	require.Equal(l, want, l.work())
}

func approve(r *pb.Run, plan run.Plan, act run.Act) error { return run.Approve(r, plan, act, `{}`) }

func (l *life) replay(r *pb.Run, _ run.Plan, act run.Act) error {
	return run.Replay{Act: act, Arrival: l.flow.Reclassify(run.Newest(r), Stored(run.Newest(r).Record))}.Apply(r)
}

func (l *life) work() string {
	var told []string
	for l.run.Job != nil && !l.held {
		if call := l.perform(); call != "" {
			told = append(told, call)
		}
	}
	state := strings.TrimSpace(l.run.State.Name() + " " + l.run.Death.GetClass().Name() + l.run.Wait.GetFor().Name())
	if d := l.run.Difference; d.GetManual() != 0 {
		state += ", " + d.Cause.Name()
	}
	for s := range run.Units(l.run) {
		if d := s.Difference; d.GetManual() != 0 {
			state += fmt.Sprintf(", %s %s (%s)", cmp.Or(s.Item, s.Name), d.Cause.Name(), d.Manual.Name())
		}
	}
	return strings.Join(append(told, state), "; ")
}

// perform does the run's current unit. A call's result is its own path. A write to /refused is refused.
func (l *life) perform() (call string) {
	r, plan, seen := l.run, l.flow.Plan(), run.Observed{HasTurn: true}
	var prepared destination.Prepared
	for {
		switch a := run.Next(r, plan, seen, l.now); a.Kind {
		case run.DoEvaluate:
			seen.Condition = new(l.flow.Evaluator().Work(r, l.now).Condition())
		case run.DoShare:
			seen.Share = &run.Share{Once: &pb.Once{Owner: r.Id}}
		case run.DoRender:
			seen.Request = new(run.Request)
			prepared, *seen.Request = destination.PrepareWork(l.flow.Evaluator().Work(r, l.now))
		case run.DoRead, run.DoSend:
			p := prepared.Call.Preview()
			path := strings.TrimPrefix(p.URL, "http://kho.test")
			end := run.AttemptEnd{Unit: run.UnitAt(r.Job), Reply: run.Reply{Outcome: run.OK, Result: fmt.Sprintf("%q", path)}}
			if a.Kind == run.DoSend {
				end.Intent = a.Claim(r, "claim", l.now)
			}
			if path == "/refused" {
				end.Outcome = run.Failed
			}
			_, policy := plan.Call(r, end.Unit)
			run.Record(r, plan, policy, end, l.now)
			return strings.TrimSpace(p.Method + " " + path + " " + string(p.Body))
		default:
			a.Apply(r, plan, l.now)
			return ""
		}
	}
}

const (
	plainSlip = `
    steps:
      - {name: slip, to: kho, path: /slips, body: .n}
`
	correctedSlip = `
    steps:
      - name: slip
        to: kho
        path: /slips
        body: .n
        amend: {path: /more, body: .n - $sent, when: .shipped? != true}
        undo: {path: /less, body: $sent}
`
	cancelled = `"cancelled_at":"2027-01-04"`
)

func TestARunFollowsItsNewestRecord(t *testing.T) {
	l := newLife(t, plainSlip)
	l.gets("updated", `"v":2,"n":5`, "kept: held")
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 5; done")
	l.gets("updated", `"v":1,"n":9`, "stale: done")
	l.gets("updated", `"v":3,"n":5,"note":"x"`, "duplicate: done")

	l = newLife(t, plainSlip)
	l.gets("updated", `"v":"2027-01-04T09:00:00+07:00","n":5`, "kept: held")
	l.gets("create", `"v":"2027-01-04T02:00:00Z","n":1`, "started: POST /slips 5; done") // a tie
	l.gets("updated", `"v":"yesterday","n":5`, "changed: dead config")

	l = newLife(t, "    when: .open\n"+plainSlip)
	l.gets("create", `"v":2,"n":5,"open":false`, "ignored: held")
	l.gets("create", `"v":1,"n":1,"open":true`, "started: POST /slips 5; done")
}

func TestWhatIsUnsentIsCheckedAndReadAgain(t *testing.T) {
	l := newLife(t, `
    rules: [{check: .n > 0}]
    steps:
      - {name: product, to: kho, method: GET, path: '/\(.sku)'}
      - {name: pause, wait: 1h}
      - {name: slip, to: kho, path: /slips, body: '[$steps.product, .n]'}
`)
	l.gets("create", `"v":1,"sku":"A","n":1`, "started: GET /A; waiting time")
	l.gets("updated", `"v":2,"sku":"A","n":2`, "kept: waiting time")
	l.gets("updated", `"v":3,"sku":"B","n":2`, "kept: GET /B; waiting time")
	l.gets("updated", `"v":4,"sku":"B","n":0`, "kept: waiting time")
	l.after(time.Hour, "dead business")
	l.gets("updated", `"v":5,"sku":"B","n":3`, "kept: dead business")
	l.decides(l.replay, `GET /B; POST /slips ["/B",3]; done`)
	l.gets("updated", `"v":6,"sku":"C","n":3`, "changed: GET /C; done, slip edited (no_correction)")
}

func TestAChangeWithNoCorrectionIsLeftToAPerson(t *testing.T) {
	l := newLife(t, plainSlip)
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; done")
	l.gets("updated", `"v":2,"n":5`, "changed: done, slip edited (no_correction)")
	d := l.run.Steps[0].Difference
	require.JSONEq(t, `[{"path":"/slips","body":1},{"path":"/slips","body":5}]`, "["+d.Before+","+d.After+"]")
	l.gets("updated", `"v":3,"n":1`, "duplicate: done")
	require.Empty(t, l.run.Input.Record)
	l.gets("updated", `"v":4,"n":7`, "changed: done, slip edited (no_correction)")
	l.decides(run.ConfirmChanges, "done")
	l.gets("updated", `"v":5,"n":1`, "changed: done, slip edited (no_correction)")
	l.gets("cancelled", `"v":6,"n":1,`+cancelled, "cancelled: done, slip cancelled (no_correction)")
	l.decides(run.ConfirmChanges, "closed")
}

func TestAmendAndUndo(t *testing.T) {
	l := newLife(t, correctedSlip)
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; done")
	l.held = true
	l.gets("updated", `"v":2,"n":9`, "changed: new")
	l.held = false
	l.gets("updated", `"v":3,"n":5`, "changed: POST /more 4; done")
	l.gets("updated", `"v":4,"n":6,"shipped":true`, "changed: done, slip edited (declined)")
	l.decides(run.ConfirmChanges, "done")
	l.gets("cancelled", `"v":5,"n":0,`+cancelled, "cancelled: POST /less 6; closed")
	l.gets("updated", `"v":5,"n":6`, "duplicate: closed") // only a strictly later version lifts it
	l.gets("updated", `"v":6,"n":7`, "changed: closed, reopened, slip returned (undone)")
	l.decides(run.ConfirmChanges, "done")
	l.gets("updated", `"v":7,"n":8`, "changed: done, slip edited (unknown)")
}

func TestACancellationBeforeAnyWriteCanBeLifted(t *testing.T) {
	l := newLife(t, correctedSlip)
	l.gets("cancelled", `"v":2,"n":1,`+cancelled, "cancelled: closed")
	l.gets("create", `"v":1,"n":1`, "duplicate: closed")
	l.gets("paid", `"v":3,"n":2`, "changed: POST /slips 2; done")
	l.gets("cancelled", `"v":2,"n":1,"again":1,`+cancelled, "stale: done")

	l = newLife(t, `    cancel_when: $event.type == "orders/cancelled"`+correctedSlip)
	l.gets("updated", `"v":3,"n":1,`+cancelled, "kept: held")
	l.gets("cancelled", `"v":2,"n":1,`+cancelled, "cancelled: closed")
	l.gets("create", `"v":1,"n":1`, "duplicate: closed")
	l.gets("updated", `"v":4,"n":1,`+cancelled, "duplicate: closed") // the record does not show that the order stands
}

func TestAnEditOfTheFlowIsNoEditOfTheOrder(t *testing.T) {
	l := newLife(t, correctedSlip)
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; done")
	edited := strings.Replace(correctedSlip, "path: /slips", `path: '/slips/\(now)/\($event.type)'`, 1) + "      - {name: added, to: kho}\n"
	l.reload(edited)
	l.now = l.now.Add(time.Hour)
	l.gets("paid", `"v":2,"n":1`, "duplicate: done")
	l.gets("updated", `"v":3,"n":2`, "changed: POST /more 1; done")

	l.forgets = true
	l.gets("updated", `"v":4,"n":2`, "duplicate: done")
	l.gets("updated", `"v":5,"n":3`, "changed: done, slip edited (unknown)")
}

func TestWatchDecidesForAStepWithNoAmend(t *testing.T) {
	l := newLife(t, "    watch: .total"+plainSlip)
	l.gets("create", `"v":1,"n":1,"total":5`, "started: POST /slips 1; done")
	l.gets("updated", `"v":2,"n":2,"total":5`, "duplicate: done")
	l.gets("updated", `"v":3,"n":2,"total":6`, "changed: done, slip edited (no_correction)")
}

func TestWhenOnlyOpensDoors(t *testing.T) {
	const steps = `
    steps:
      - {name: cod, when: .cod, to: kho, path: /cod}
      - {name: paid, when: .paid, to: kho, path: /paid}
`
	l := newLife(t, steps)
	l.gets("create", `"v":1,"cod":false,"paid":false`, "started: done")
	l.gets("paid", `"v":2,"cod":false,"paid":true`, "changed: done, paid wanted (preset)")
	l.gets("updated", `"v":2,"cod":false,"paid":true`, "changed: POST /paid; done")

	l = newLife(t, steps)
	l.gets("create", `"v":1,"cod":true,"paid":false`, "started: POST /cod; done")
	l.gets("updated", `"v":2,"cod":false,"paid":true`, "changed: done, paid wanted (either_or)")
	l.gets("updated", `"v":3,"cod":false,"paid":false`, "duplicate: done")
}

func TestARecordThatComesAgainWithNoVersionIsNotActedOn(t *testing.T) {
	l := newLife(t, correctedSlip)
	l.gets("create", `"n":1`, "started: POST /slips 1; done")
	l.gets("updated", `"n":2`, "changed: POST /more 1; done")
	l.gets("updated", `"n":20`, "changed: POST /more 18; done")
	l.gets("updated", `"n":2`, "changed: done, slip edited (repeat)")
}

const lines = `
    steps:
      - name: lines
        each: .lines[]
        item_key: $item[0]
        to: kho
        path: '/\($item[0])'
        body: $item[1]
        amend: {path: '/more/\($result[1:])', body: '$item[1] - $sent'}
        undo: {path: '/\($item[0])', body: 0 - $sent}
      - {name: sum, to: kho, path: /sum, body: $steps.lines, amend: {path: /sum}, undo: ignore}
`

func TestItemsComeAndGo(t *testing.T) {
	l := newLife(t, lines)
	l.gets("create", `"v":1,"lines":[["A",1],["B",2]]`, `started: POST /A 1; POST /B 2; POST /sum ["/A","/B"]; done`)
	l.gets("updated", `"v":2,"lines":[["C",3],["B",5]]`, `changed: POST /A -1; POST /C 3; POST /more/B 3; POST /sum ["/C","/B"]; done`)
	l.gets("updated", `"v":3,"lines":[["C",3],["B",5],["B",1]]`, "changed: dead business")
	l.gets("updated", `"v":4,"lines":[["C",3],["B",5],["A",1]]`, "kept: dead business")
	l.decides(l.replay, `POST /sum ["/C","/B",null]; done, A returned (undone)`)
	l.gets("cancelled", `"v":5,"lines":[],`+cancelled, "cancelled: POST /B -5; POST /C -3; closed")

	l = newLife(t, lines)
	l.gets("create", `"v":1,"lines":[["A",1]]`, `started: POST /A 1; POST /sum ["/A"]; done`)
	l.reload(strings.Replace(lines, "item_key: $item[0]", "item_key: $item", 1))
	l.gets("updated", `"v":2,"lines":[["A",1]]`, "duplicate: done")
	l.gets("updated", `"v":3,"lines":[["A",2]]`, "changed: done, lines edited (unknown)")
}

func TestEachUnitHasAKeyOfItsOwn(t *testing.T) {
	l := newLife(t, lines)
	l.gets("create", `"v":1,"lines":[["A",1],["B",2]]`, `started: POST /A 1; POST /B 2; POST /sum ["/A","/B"]; done`)
	l.gets("updated", `"v":2,"lines":[["A",2],["B",2]]`, "changed: POST /more/A 1; done")
	l.gets("updated", `"v":3,"lines":[["A",3]]`, `changed: POST /B -2; POST /more/A 1; POST /sum ["/A"]; done`)
	keys := map[string]bool{}
	for s := range run.Units(l.run) {
		keys[run.StepKey(l.run, run.UnitOf(s))] = true
	}
	require.Len(t, keys, 8)
}

func TestANewValueOfOnceIsWrittenAndNeverUndone(t *testing.T) {
	l := newLife(t, `
    steps:
      - {name: customer, once: .who, to: kho, path: '/\(.who)', body: .name}
      - {name: slip, to: kho, path: /slips, body: $steps.customer, amend: {path: /slips}, undo: ignore}
`)
	l.gets("create", `"v":1,"who":"an","name":1`, `started: POST /an 1; POST /slips "/an"; done`)
	l.gets("updated", `"v":2,"who":"an","name":2`, "duplicate: done")
	l.gets("updated", `"v":3,"who":"ba","name":2`, `changed: POST /ba 2; POST /slips "/ba"; done`)
	l.gets("updated", `"v":4,"who":"an","name":2`, `changed: POST /slips "/an"; done`)
	l.gets("updated", `"v":5,"who":"","name":2`, "changed: dead business")
	l.gets("cancelled", `"v":6,`+cancelled, "cancelled: done")
}

func TestWaits(t *testing.T) {
	const steps = correctedSlip + `
      - {name: picked, wait: {source: ghn, key: .id, when: .picked, within: 2d}}
      - {name: paid, wait: {until: .paid?, within: 24h, late: continue}}
      - {name: evening, wait: {at: "21:00"}}
      - {name: tell, to: kho, path: /tell, body: '[$steps.picked.by, $steps.paid]', undo: ignore}
`
	l := newLife(t, steps)
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; waiting event")
	l.gets("updated", `"v":2,"n":2`, "changed: POST /more 1; waiting event")
	l.after(48*time.Hour, "dead overdue")
	l.gets("updated", `"v":3,"n":2,"note":1`, "kept: dead overdue")
	require.EqualValues(t, 1, l.run.Deaths)
	l.gets("callback", `"picked":true,"by":"an"`, "resumed: waiting event")
	l.gets("callback", `"picked":true,"by":"ba"`, "duplicate: waiting event")
	l.after(24*time.Hour, "waiting time")
	l.gets("paid", `"v":4,"n":2,"paid":true`, "kept: waiting time")
	l.after(12*time.Hour-time.Second, "waiting time")
	l.after(time.Second, `POST /tell ["an",null]; done`)

	l = newLife(t, steps)
	l.gets("callback", `"picked":true,"by":"an"`, "kept: held")
	l.gets("create", `"v":1,"n":1,"paid":true`, "started: POST /slips 1; waiting time")
	l.gets("cancelled", `"v":2,`+cancelled, "cancelled: POST /less 1; closed")
}

func TestAnApprovalHoldsWhatFollows(t *testing.T) {
	l := newLife(t, strings.Replace(correctedSlip, "steps:", `steps:
      - {name: boss, when: .n > 5, approve: {text: '\(.n)?', within: 4h}}`, 1))
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; done")
	l.gets("paid", `"v":2,"n":6`, "changed: waiting person")
	l.after(4*time.Hour, "dead overdue")
	require.ErrorContains(t, run.Dismiss(l.run, l.flow.Plan(), run.Act{}), "approve or reject")
	l.decides(approve, "POST /more 5; done")
	require.ErrorContains(t, run.Reject(l.run, l.flow.Plan(), run.Act{}), "lan has approved")
	l.gets("updated", `"v":3,"n":6,"note":1`, "duplicate: done")
	l.gets("updated", `"v":4,"n":7`, "changed: waiting person")
	l.decides(run.Reject, "POST /less 6; closed")
	l.gets("updated", `"v":5,"n":2`, "duplicate: closed")
}

func TestAReplayRestartsOnlyTheWaitThatIsOverdue(t *testing.T) {
	const steps = correctedSlip + `
      - {name: week, wait: 7d}
      - {name: paid, wait: {until: .paid?, within: 1h}}
`
	l := newLife(t, strings.Replace(steps, "/more", "/refused", 1))
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; waiting time")
	l.after(6*24*time.Hour, "waiting time")
	l.gets("updated", `"v":2,"n":2`, "changed: POST /refused 1; dead business")
	l.reload(steps)
	l.decides(l.replay, "POST /more 1; waiting time")
	l.after(24*time.Hour, "waiting event")
	l.after(time.Hour, "dead overdue")
	l.decides(l.replay, "waiting event")
}

func TestASkippedApprovalIsAskedUnderALowerThreshold(t *testing.T) {
	const boss = `steps:
      - {name: boss, when: .n > 50, approve: {text: '\(.n)?'}}`
	steps := strings.Replace(correctedSlip, "steps:", boss, 1)
	l := newLife(t, steps)
	l.gets("create", `"v":1,"n":20`, "started: POST /slips 20; done")
	l.reload(strings.Replace(steps, "50", "10", 1))
	l.gets("updated", `"v":2,"n":20,"note":1`, "duplicate: done")
	l.gets("updated", `"v":3,"n":900`, "changed: waiting person")
	l.decides(approve, "POST /more 880; done")

	l = newLife(t, strings.Replace(steps, "/slips", "/refused", 1))
	l.gets("create", `"v":1,"n":20`, "started: POST /refused 20; dead business")
	l.reload(strings.Replace(steps, "50", "10", 1))
	l.decides(l.replay, "waiting person")
}

// restore brings the run out of a backup, in a flow that may have an order list.
func (l *life) restore(hasList bool, want string) {
	l.Helper()
	run.Restored(l.run, &pb.Restore{Since: timestamppb.New(l.now), Until: timestamppb.New(l.now)})
	run.RequireCheck(l.run, hasList, l.now)
	l.after(0, want)
}

func TestARestoredOverdueRunDoesNotGoOnUnchecked(t *testing.T) {
	l := newLife(t, `
    steps:
      - {name: picked, wait: {source: ghn, key: .id, within: 1h}}
      - {name: ship, to: kho, path: /ship, body: .n, repeatable: true}
`)
	l.gets("create", `"v":1,"n":1`, "started: waiting event")
	l.after(time.Hour, "dead overdue")
	l.restore(false, "dead restored")
	l.gets("callback", `"by":"an"`, "kept: dead restored")
	l.held = true
	l.decides(l.replay, "new")
	require.Equal(t, "ship", l.run.Job.Step)
}

func TestARestoredApprovalIsAskedAgain(t *testing.T) {
	l := newLife(t, "    steps: [{name: boss, approve: {text: Yes or no, within: 4h}}]")
	l.gets("create", `"v":1`, "started: waiting person")
	run.OpenApproval(l.run).Question.Told = true
	l.after(3*time.Hour, "waiting person")
	l.restore(true, "waiting person")
	require.True(t, run.NeedsApprovalNotice(l.run))
	require.Equal(t, l.now.Add(4*time.Hour), l.run.Wait.Due.AsTime())
}

func TestAReloadMayMakeAWaitAnotherKindOfStep(t *testing.T) {
	const asks = "    steps: [{name: slip, approve: {text: Yes or no, within: 1h}}]"
	l := newLife(t, asks)
	l.gets("create", `"v":1,"n":1`, "started: waiting person")
	l.reload("    steps: [{name: slip, wait: 2h}]")
	l.after(0, "waiting time")
	require.Empty(t, run.Needs(l.run))

	l = newLife(t, asks)
	l.gets("create", `"v":1,"n":1`, "started: waiting person")
	l.after(time.Hour, "dead overdue")
	l.reload(correctedSlip)
	l.decides(approve, "POST /slips 1; done")
	l.gets("cancelled", `"v":2,`+cancelled, "cancelled: POST /less 1; closed")

	l = newLife(t, "    steps: [{name: slip, wait: {source: ghn, key: .id}}]")
	l.gets("callback", `"by":"an"`, "kept: held")
	l.reload(asks)
	l.gets("create", `"v":1,"n":1`, "started: waiting person")
}

func TestOnlyTheQuestionAtWhichTheRunStandsIsSent(t *testing.T) {
	l := newLife(t, correctedSlip+`      - {name: boss, approve: {text: '\(.first_name)?'}}`)
	l.gets("create", `"v":1,"n":1,"first_name":"Hoa"`, "started: POST /slips 1; waiting person")
	l.held = true
	l.gets("updated", `"v":2,"n":2,"first_name":"Minh"`, "changed: new")
	require.False(t, run.NeedsApprovalNotice(l.run), "the record no longer shows that Hoa is a name")
	l.held = false
	l.after(0, "POST /more 1; waiting person")
	require.True(t, run.NeedsApprovalNotice(l.run))

	const a, b = "{name: a, approve: {text: A}}", "{name: b, approve: {text: B}}"
	l = newLife(t, "    steps: ["+a+", "+b+"]")
	l.gets("create", `"v":1`, "started: waiting person")
	l.reload("    steps: [" + b + ", " + a + "]")
	l.after(0, "waiting person")
	require.Equal(t, "B", run.OpenApproval(l.run).Question.Text)
	require.True(t, run.NeedsApprovalNotice(l.run))
}

func TestADismissedRunSendsNothingMore(t *testing.T) {
	const steps = correctedSlip + "      - {name: invoice, to: kho, path: /refused}\n"
	l := newLife(t, steps)
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; POST /refused; dead business")
	l.decides(run.Dismiss, "closed")
	l.gets("updated", `"v":2,"n":2`, "changed: closed, slip edited (dismissed)")

	l = newLife(t, steps)
	l.gets("create", `"v":1,"n":1`, "started: POST /slips 1; POST /refused; dead business")
	l.decides(run.DismissAndUndo, "POST /less 1; closed")
}

func TestADismissedRunShowsEachNewValueThatItDoesNotWrite(t *testing.T) {
	l := newLife(t, `
    steps:
      - {name: customer, once: .who, to: kho, path: '/\(.who)'}
      - {name: slip, to: kho, path: /slips, body: $steps.customer}
      - {name: invoice, to: kho, path: /refused}
`)
	l.gets("create", `"v":1,"who":"an"`, `started: POST /an; POST /slips "/an"; POST /refused; dead business`)
	l.decides(run.Dismiss, "closed")
	l.gets("updated", `"v":2,"who":"ba"`, "changed: closed, slip edited (no_correction)")
	l.decides(run.ConfirmChanges, "closed")
	l.gets("updated", `"v":3,"who":"chi"`, "changed: closed, slip edited (no_correction)")
}
