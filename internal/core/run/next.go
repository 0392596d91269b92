package run

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A restored run waits up to maxCheckWait for a watchdog to check it, and is read again at growing intervals.
const (
	maxCheckWait   = time.Hour
	firstCheckPoll = 100 * time.Millisecond
	lastCheckPoll  = 10 * time.Second
)

// Next decides what comes next for a run that has a job. plan is nil if the run's flow is gone.
// It changes nothing, and every write of every caller is sent because Next has said so.
func Next(r *pb.Run, plan Plan, seen Observed, now time.Time) Action {
	switch death, due := r.Job.PendingDeath, r.Job.Due.AsTime().Sub(now); {
	case death != nil && MayLandFor(r, now) > 0:
		return wait(ForLanding, MayLandFor(r, now))
	case death != nil:
		return stop(death.Class, phrase.From(death))
	case due > 0:
		return wait(ForBackoff, due)
	case r.Unchecked && seen.awaitedCheck < maxCheckWait:
		return wait(ForCheck, min(max(seen.awaitedCheck/4, firstCheckPoll), lastCheckPoll))
	case r.Unchecked:
		return stop(ClassRestored, phrase.New("restore.not_checked"))
	}
	if a, misaligned := realignment(r, plan); misaligned {
		return a
	}
	_, policy := plan.Call(r, UnitAt(r.Job))
	d := decision{r, plan, policy, Current(r), seen, now}
	a := d.settleThenCall()
	a.policy, a.MayRenew = d.Policy, !seen.renewed
	if seen.Share != nil {
		a.share = *seen.Share
	}
	if seen.Request != nil {
		a.write = seen.Request.Write
	}
	return a
}

// A decision holds the inputs of Next for the run's current unit. step is nil before its first attempt.
type decision struct {
	run  *pb.Run
	plan Plan
	Policy
	step *pb.Step
	seen Observed
	now  time.Time
}

// settleThenCall lets no call overtake a write that may still be at work.
func (d decision) settleThenCall() Action {
	switch intent := d.step.GetIntent(); {
	case intent != nil && slices.Contains(d.seen.Unsent, intent.Claim):
		return record(AttemptEnd{Intent: intent, Probe: true, Reply: Reply{Outcome: Retry, Reason: phrase.New("run.unconfirmed_claim")}})
	case intent != nil && intent.Claim != d.seen.awaitedClaim:
		return Action{Kind: DoWait, For: ForWriter, Delay: time.Duration(intent.TimeoutMs) * time.Millisecond, claim: intent.Claim}
	case intent != nil:
		return record(AttemptEnd{Intent: intent, Reply: Reply{Outcome: Unknown, Reason: writerStopped}})
	case d.mustSettle(d.step) && d.seen.settledAttempt != d.step.Made:
		return Action{Kind: DoWait, For: ForSettle, Delay: d.settling(d.step), attempt: d.step.Made}
	case d.settlingAfter503(d.step, d.now) > 0:
		return wait(ForLanding, d.settlingAfter503(d.step, d.now))
	}
	if !d.mustSettle(d.step) { // else the lookup comes first, since the write may be there whatever `when` says now
		if a, decided := d.judgeCondition(d.step.GetDoubt()); decided {
			return a
		}
	}
	if d.step.GetShared() {
		if a, decided := d.share(); decided {
			return a
		}
	}
	return d.call()
}

// judgeCondition decides on a step that is not to be made, or of which that is not known yet.
func (d decision) judgeCondition(doubt *pb.Doubt) (a Action, decided bool) {
	switch c := d.seen.Condition; {
	case c == nil:
		return Action{Kind: DoEvaluate}, true
	case !c.Failure.IsZero():
		return stop(ClassConfig, c.Failure), true
	case c.Lacking != "" && doubt == nil:
		return Action{Kind: DoStop, Class: ClassConfig, Reason: c.LackReason, Step: c.Lacking}, true
	case c.Holds:
		return Action{}, false
	case doubt != nil && !d.Repeatable: // only sending it again could settle it
		return stop(ClassUnknown, phrase.From(doubt)), true
	}
	return Action{Kind: DoSkip}, true
}

func (d decision) call() Action {
	switch request, answer := d.seen.Request, d.seen.Lookup; {
	case request == nil:
		return Action{Kind: DoRender}
	case !request.Failure.IsZero():
		return stop(ClassConfig, request.Failure)
	case d.Reads:
		return Action{Kind: DoRead}
	case d.needsAssumedDoubt():
		return Action{Kind: DoAssumeSent}
	case !d.Lookup && d.listing() != nil && !d.listing().Present:
		return d.afterAbsence()
	case !d.Lookup || !d.LookupFirst && !d.run.AskFirst && d.step.GetMade() == 0:
		return d.send(d.step.GetDoubt())
	case answer == nil:
		return Action{Kind: DoLookUp}
	case answer.Outcome != OK || answer.Result != "":
		return record(AttemptEnd{Reply: *answer, Lookup: true})
	}
	if objection := d.objection(d.step, d.seen.Lookup.Absence, d.seen.Request.Write, d.now); objection.Outcome != OK {
		objection.Status = d.seen.Lookup.Status
		return record(AttemptEnd{Reply: objection, Lookup: true})
	}
	return d.afterAbsence()
}

// afterAbsence goes on from a lookup or a list that has shown the write to be absent, which ends any doubt.
func (d decision) afterAbsence() (a Action) {
	defer func() { a.absent = true }()
	if !d.plan.isNext(d.run, nil) { // the doubt had kept a newer record, a cancellation or an earlier step waiting
		return Action{Kind: DoAdvance}
	}
	if a, decided := d.judgeCondition(nil); decided {
		return a
	}
	return d.send(nil)
}

// send allows the write, unless an earlier one may have happened and this one would repeat it.
// That is judged at the write's turn: a key's window may end during the wait, and a person may end a doubt during a pause.
func (d decision) send(doubt *pb.Doubt) Action {
	planned, _ := d.plan.find(d.run.Job.Step)
	switch write := d.seen.Request.Write; {
	case doubt == nil && overtakesFor(d.run, write, d.now) > 0:
		return wait(ForLanding, overtakesFor(d.run, write, d.now))
	case doubt != nil && d.Resends && MayLandFor(d.run, d.now) > 0:
		return wait(ForLanding, MayLandFor(d.run, d.now))
	case doubt != nil && d.listing().GetPresent() && !d.keyCovers(doubt.First, write, d.now): // a repeat would give the result too
		return record(AttemptEnd{Reply: Reply{Outcome: OK, Reason: phrase.New("loss.listed")}, Lookup: true})
	case !d.seen.HasTurn:
		return Action{Kind: DoTakeTurn}
	case doubt != nil && Withdrawn(d.run) && d.step.Revision == 0 && planned.Undo.Destination == "": // it could not be taken back
		return stop(ClassUnknown, phrase.From(doubt))
	case doubt != nil && !d.Repeatable && !d.keyCovers(doubt.First, write, d.now):
		return stop(ClassUnknown, d.whyNotAgain(doubt, write))
	case overtakesFor(d.run, write, d.now) > 0:
		return wait(ForLanding, overtakesFor(d.run, write, d.now))
	case int(d.step.GetUsed()) >= d.Attempts:
		return stop(ClassExhausted, outOfAttempts(d.step))
	}
	return Action{Kind: DoSend, LookUpResult: d.Lookup && d.ResultNeeded}
}

func wait(reason WaitReason, delay time.Duration) Action {
	return Action{Kind: DoWait, For: reason, Delay: delay}
}

func stop(class pb.Class, reason phrase.Phrase) Action {
	return Action{Kind: DoStop, Class: class, Reason: reason}
}

func record(end AttemptEnd) Action { return Action{Kind: DoRecord, End: end} }
