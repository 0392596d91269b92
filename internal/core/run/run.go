// Package run holds a run's states and every move between them. It does no I/O and has no clock.
//
// Next decides what to do for a run, and Record applies how an attempt ended. Open and Inform apply a new record,
// and decide.go a person's decision. The caller stores each changed run by compare-and-swap.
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

// Answers holds what the current step has read so far. Its caller may add to it.
func Answers(r *pb.Run) map[string]string {
	step := ensureStep(r, r.Job.Step)
	if step.Answers == nil {
		step.Answers = map[string]string{}
	}
	return step.Answers
}

// Kill makes the run a dead letter. A run whose write may have happened dies as unknown, whatever ended it.
func Kill(r *pb.Run, class pb.Class, reason phrase.Phrase, now time.Time) {
	step := r.Job.GetStep()
	if unsettled := Unsettled(r); unsettled != nil {
		if unsettled.Intent != nil {
			doubt(unsettled, writerStopped, now)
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
