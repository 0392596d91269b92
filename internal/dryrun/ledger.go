package dryrun

import (
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A ledger holds the runs of one dry run, in memory.
type ledger struct {
	flow   flow.Flow
	runs   map[string]*trial
	values map[string]*pb.Once // of `once`
	// past is the stored run that the only trial plays again, or nil.
	past *pb.Run
	// lastEvent says that no more events will come.
	lastEvent bool
}

func newLedger(f flow.Flow, past *pb.Run) *ledger {
	return &ledger{flow: f, runs: map[string]*trial{}, values: map[string]*pb.Once{}, past: past}
}

// admit applies a record to its run, and takes the run as far as it goes.
func (l *ledger) admit(a run.Arrival) Record {
	record := Record{Type: a.Input.EventType, Label: a.Label, Steps: []Step{}}
	if a.Key.Kind != run.EventKey {
		record.Key = a.Key.Text
	}
	t, effect := l.runs[a.RunID()], run.Ignored
	switch {
	case a.Key == run.Key{}:
	case t == nil:
		t = l.newTrial(a.Input.ReceivedAt.AsTime())
		t.Run, effect = run.Open(a, t.now)
	default:
		t.Input.Record = t.records[t.Input.Hash] // a finished run has dropped it
		t.deaths = t.Deaths
		effect, _ = run.Inform(t.Run, a, t.now)
	}
	record.Outcome, record.Reason = l.explain(effect, a, t)
	if t == nil || t.Run == nil {
		return record
	}
	l.runs[t.Id], t.records[a.Input.Hash] = t, a.Input.Record
	if t.State == run.Held {
		return record
	}
	record.Steps, record.Started = t.proceed(), effect == run.Started
	record.Differences, record.State = differences(l.flow, t.Run), t.State.Name()
	if t.Deaths > t.deaths {
		record.die(run.Refusal{Class: t.Death.Class, Reason: phrase.Join(phrase.From(t.Death), t.hint())})
		record.InCorrection = t.Death.Revision > 0
	}
	return record
}

// explain puts a record's effect into words. t is nil if the record has no key.
func (l *ledger) explain(effect pb.Effect, a run.Arrival, t *trial) (outcome, reason string) {
	switch {
	case effect == run.Started:
		return Runs, ""
	case effect == run.Ignored:
		return Ignored, a.Unwanted.String()
	case effect == run.Cancelled:
		return Cancels, "`" + l.flow.CancelWhen.String() + "` holds"
	case effect == run.Stale:
		return Stale, "an earlier record has a later version"
	case effect == run.Resumed:
		return Resumes, "step " + l.flow.StepByID(a.Callback.Step).Name + " was waiting for it"
	case effect == run.Changed:
		return Changes, "it is the newest record, and differs in what a step uses"
	case effect == run.Duplicate && t.Cancelled:
		return Duplicate, "its order is cancelled"
	case effect == run.Duplicate && t.Input.Hash == a.Input.Hash && t.Input.EventSequence == a.Input.EventSequence && t.Versions > 0:
		return Duplicate, "it is the newest record, but differs in nothing that Motlan would correct"
	case effect == run.Duplicate:
		return Duplicate, "an earlier record has the same key"
	case a.Callback != nil:
		return Kept, "step " + l.flow.StepByID(a.Callback.Step).Name + " will take it"
	case t.State == run.Held:
		return Kept, a.Unwanted.String()
	case t.State == run.Dead:
		return Kept, "a replay of the dead letter will use it"
	}
	return Kept, "it is the newest record, and the run goes on with it"
}

// share says who writes a value of `once`.
func (l *ledger) share(r *pb.Run, u run.Unit) *run.Share {
	id := run.OnceID(r, u)
	if l.values[id] == nil {
		l.values[id] = &pb.Once{}
	}
	var owner *pb.Run
	if t := l.runs[l.values[id].Owner]; t != nil {
		owner = t.Run
	}
	run.ShareOnce(l.values[id], owner, r.Id, u)
	return &run.Share{Once: l.values[id]}
}
