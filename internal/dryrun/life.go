package dryrun

import (
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Life is all that one run would do with its records.
type Life struct {
	// Run is as the last record would leave it, or nil if none would start it.
	Run *pb.Run
	// Steps has the calls, waits and approvals, in order.
	Steps []Step
	// Death is why the run would first be a dead letter.
	Death phrase.Phrase
	// Unknown names a step whose result is not known, if the run would need that to go on.
	Unknown string
}

// LifeOf plays one run's records. past is the stored run, or nil: where it has made a call, its result stands for
// the reply.
func LifeOf(f flow.Flow, records []run.Arrival, past *pb.Run) (life Life) {
	l := newLedger(f, past)
	for i, a := range records {
		l.lastEvent = i == len(records)-1
		record := l.admit(a)
		t := l.runs[a.RunID()]
		if t == nil || t.Unstarted {
			continue
		}
		life.Run = t.Run
		life.add(record.Steps, past)
		if record.Outcome == Dead && life.Death.IsZero() && life.Unknown == "" {
			life.die(t)
		}
	}
	return life
}

func (life *Life) add(steps []Step, past *pb.Run) {
	for _, step := range steps {
		if !step.Skipped && !tookShare(past, step) {
			life.Steps = append(life.Steps, step)
		}
	}
}

func (life *Life) die(t *trial) {
	if life.Unknown = t.unknownCause(); life.Unknown == "" {
		life.Death = phrase.From(t.Death)
	}
}

// tookShare reports whether another run wrote a value of `once` for the stored one.
func tookShare(past *pb.Run, step Step) bool {
	if past == nil || step.Item == "" {
		return false
	}
	item := run.Find(past, run.Unit{Step: step.Unit.Step, Item: step.Unit.Item})
	return item.GetShared() && item.Done && item.Made == 0
}

// unknownCause names the step for lack of whose result the trial may have died, or is empty.
func (t *trial) unknownCause() string {
	step := t.flow.StepByID(t.Death.Step)
	if step == nil || t.Death.Class != run.ClassConfig {
		return ""
	}
	if t.Death.Revision > 0 && slices.Contains(t.unanswered, step) {
		return step.Name
	}
	needs := slices.Concat(step.Needs, step.WhenNeeds)
	if i := slices.IndexFunc(needs, func(n config.Need) bool { return t.isUnanswered(n.Step) }); i >= 0 {
		return needs[i].Step.Name
	}
	return ""
}

func (t *trial) isUnanswered(step *config.Step) bool {
	return slices.ContainsFunc(t.unanswered, func(s *config.Step) bool { return s.Name == step.Name })
}
