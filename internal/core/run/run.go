// Package run holds a run's states and every move between them. It does no I/O and has no clock:
// each function changes the record it is given, and the caller stores it by compare-and-swap.
package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The states of a run.
const (
	New     = pb.State_STATE_NEW
	Running = pb.State_STATE_RUNNING
	Waiting = pb.State_STATE_WAITING
	Done    = pb.State_STATE_DONE
	Dead    = pb.State_STATE_DEAD
	Closed  = pb.State_STATE_CLOSED
)

// The classes of a dead letter.
const (
	ClassBusiness  = pb.Class_CLASS_BUSINESS
	ClassAuth      = pb.Class_CLASS_AUTH
	ClassExhausted = pb.Class_CLASS_EXHAUSTED
	ClassUnknown   = pb.Class_CLASS_UNKNOWN
	ClassBadOutput = pb.Class_CLASS_BAD_OUTPUT
	ClassMissed    = pb.Class_CLASS_MISSED
	ClassConfig    = pb.Class_CLASS_CONFIG
)

// A Plan is a flow's steps as the config has them now, which need not be as the run began.
type Plan []PlannedStep

// A PlannedStep is one step of a Plan.
type PlannedStep struct{ Step, Destination string }

// Finished reports whether nothing more will happen to the run.
func Finished(r *pb.Run) bool { return r.State == Done || r.State == Closed }

// FindStep returns the run's history of a step, or nil if it has none.
func FindStep(r *pb.Run, name string) *pb.Step {
	return firstStep(r, func(s *pb.Step) bool { return s.Name == name })
}

// Unsettled returns the step whose write is in flight or in doubt, or nil.
func Unsettled(r *pb.Run) *pb.Step {
	return firstStep(r, func(s *pb.Step) bool { return s.Intent != nil || s.Doubt != nil })
}

// Wrote reports whether the run has written anything.
func Wrote(r *pb.Run) bool {
	return firstStep(r, func(s *pb.Step) bool { return s.Done && !s.Skipped && !s.ReadOnly }) != nil
}

// NeedsChangeNotice reports whether the owner has yet to hear that a written order has changed.
// A restored run may have written more than it knows.
func NeedsChangeNotice(r *pb.Run) bool {
	return r.Change != nil && !r.Change.Told && (Wrote(r) || r.UnseenSince != nil)
}

func firstStep(r *pb.Run, matches func(*pb.Step) bool) *pb.Step {
	if i := slices.IndexFunc(r.Steps, matches); i >= 0 {
		return r.Steps[i]
	}
	return nil
}

func ensureStep(r *pb.Run, name string) *pb.Step {
	step := FindStep(r, name)
	if step == nil {
		step = &pb.Step{Name: name}
		r.Steps = append(r.Steps, step)
	}
	return step
}

// next picks the step to work on: an unsettled one before any other, else the first not done.
func (p Plan) next(r *pb.Run) (PlannedStep, bool) {
	unsettled := Unsettled(r)
	for _, stop := range p {
		if unsettled != nil && stop.Step == unsettled.Name || unsettled == nil && !FindStep(r, stop.Step).GetDone() {
			return stop, true
		}
	}
	return PlannedStep{}, false
}

// advance gives the run a job for its next step, or ends it.
func advance(r *pb.Run, plan Plan, now time.Time) {
	if r.LaterChosen && Unsettled(r) == nil {
		r.Input, r.Later, r.LaterChosen = r.Later, nil, false
		forgetReads(r)
	}
	stop, more := plan.next(r)
	switch unsettled := Unsettled(r); {
	case !more && unsettled != nil:
		r.Job = &pb.Job{Step: unsettled.Name}
		Kill(r, ClassConfig, phrase.New("run.step_gone", "Step", unsettled.Name), now)
	case !more:
		finish(r, Done, now)
	case r.Cancelled && unsettled == nil:
		finish(r, Closed, now)
	default:
		if r.State != Running && r.State != Waiting {
			r.State = New
		}
		r.Death = nil
		r.Job = &pb.Job{Step: stop.Step, Destination: stop.Destination, Since: timestamppb.New(now)}
		Requeue(r)
	}
}

// Realign brings an active run in line with a plan that a reload may have changed,
// and reports whether it had to.
func Realign(r *pb.Run, plan Plan, now time.Time) bool {
	if !slices.ContainsFunc(plan, func(s PlannedStep) bool { return s.Step == r.Job.Step }) {
		Kill(r, ClassConfig, phrase.New("run.step_gone", "Step", r.Job.Step), now)
		return true
	}
	if stop, _ := plan.next(r); stop == (PlannedStep{r.Job.Step, r.Job.Destination}) {
		return false
	}
	advance(r, plan, now)
	return true
}

// Skip passes over the current step, whose `when` does not hold. If its write is still in doubt,
// sending it again is no way to settle that, so a person must.
func Skip(r *pb.Run, plan Plan, p Policy, now time.Time) {
	step := ensureStep(r, r.Job.Step)
	if step.Doubt != nil && !p.Repeatable {
		KillSettled(r, ClassUnknown, phrase.From(step.Doubt), now)
		return
	}
	step.Done, step.Skipped, step.Doubt = true, true, nil
	advance(r, plan, now)
}

// LacksResult ends the run at a finished step whose result a later one needs, so that a person can give it.
func LacksResult(r *pb.Run, step string, reason phrase.Phrase, now time.Time) {
	r.Job.Step = step
	Kill(r, ClassConfig, reason, now)
}

// Answers holds what the current step has read so far. Its caller may add to it.
func Answers(r *pb.Run) map[string]string {
	step := ensureStep(r, r.Job.Step)
	if step.Answers == nil {
		step.Answers = map[string]string{}
	}
	return step.Answers
}

// Kill makes the run a dead letter. Doubt is sticky: a run whose write may have happened dies as
// unknown, whatever ended it.
func Kill(r *pb.Run, class pb.Class, reason phrase.Phrase, now time.Time) {
	step := r.Job.GetStep()
	if unsettled := Unsettled(r); unsettled != nil {
		if unsettled.Intent != nil {
			doubt(unsettled, WriterStopped, now)
		}
		if class != ClassUnknown {
			reason = phrase.Join(phrase.From(unsettled.Doubt), phrase.New("run.afterwards").Because(reason))
		}
		class, step = ClassUnknown, unsettled.Name
	} else if r.Cancelled {
		finish(r, Closed, now)
		return
	}
	r.State, r.Job, r.LaterChosen = Dead, nil, false
	r.Deaths++
	r.Death = &pb.Death{Class: class, Reason: reason.String(), Phrase: reason.Stored(), Step: step, At: timestamppb.New(now)}
}

func finish(r *pb.Run, state pb.State, now time.Time) {
	r.State, r.FinishedAt = state, timestamppb.New(now)
	r.Job, r.Death, r.Later = nil, nil, nil
	r.Input.Record = ""
}
