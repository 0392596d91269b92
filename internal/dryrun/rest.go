package dryrun

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// RestOf plays what an unfinished run has yet to do, from where it stands. A dead letter is replayed, a write in doubt
// is taken not to have happened, and whatever the run waits for comes.
func RestOf(f flow.Flow, stored *pb.Run, now time.Time) Life {
	l := newLedger(f, stored)
	t := l.newTrial(now)
	t.Run, t.allComes = undelayed(stored), true
	l.runs[t.Id] = t
	t.noteUncalled() // what it is past already
	t.restart()
	life := Life{Run: t.Run}
	life.add(t.proceed(), stored)
	if t.State == run.Dead {
		life.die(t)
	}
	return life
}

// undelayed copies a run without its backoff and its doubts, which decide when and whether it sends, but not what.
func undelayed(stored *pb.Run) *pb.Run {
	r := proto.CloneOf(stored)
	r.Unchecked, r.UnseenSince, r.Landing, r.Listing = false, nil, nil, nil
	if r.Job != nil {
		r.Job.Due, r.Job.PendingDeath = nil, nil
	}
	for s := range run.Units(r) {
		s.Intent, s.Doubt, s.UnavailableAt, s.Used = nil, nil, nil, 0
	}
	return r
}

// restart does what a person, the watchdog or the writer would first do to the run under this config.
func (t *trial) restart() {
	switch open := run.OpenApproval(t.Run); {
	case t.State == run.Dead && open != nil: // overdue
		if step := t.flow.StepByID(open.Name); step != nil && step.Approve != nil {
			t.approve(step, open)
		}
	case t.State == run.Dead:
		newest := run.Newest(t.Run)
		replay := run.Replay{Act: run.Act{At: t.now}, Arrival: t.flow.Reclassify(newest, flow.Stored(newest.Record)).For(t.Run)}
		if err := replay.Apply(t.Run); err != nil {
			run.Kill(t.Run, run.ClassConfig, phrase.Of(err), t.now)
		}
	case t.Wait != nil:
		run.Wake(t.Run, t.plan, t.now)
	case t.Job != nil:
		run.Next(t.Run, t.plan, run.Observed{}, t.now).Apply(t.Run, t.plan, t.now) // nothing, unless the steps have changed
	}
}

// assumeEvent ends a wait for a record that has yet to come. What that would say is not known.
func (t *trial) assumeEvent() {
	step, past := t.flow.StepByID(t.Wait.Step), run.FindStep(t.Run, t.Wait.Step)
	t.note(step, "ended", Step{Wait: t.waitOf(step, past)})
	if past.Done, past.Result = true, "true"; step.Wait.Source != "" {
		if past.Result = expr.Encode(step.Example.Value); step.Example.Value == nil {
			t.unanswered = append(t.unanswered, step)
		}
	}
	run.Wake(t.Run, t.plan, t.now)
}
