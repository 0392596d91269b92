package run

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Plan is a flow's steps as the config has them now, which need not be as the run began.
type Plan []PlannedStep

// A PlannedStep is one step of a Plan.
type PlannedStep struct {
	Step, Destination string
	Policy            Policy
}

func (p Plan) find(step string) (PlannedStep, bool) {
	if i := slices.IndexFunc(p, func(s PlannedStep) bool { return s.Step == step }); i >= 0 {
		return p[i], true
	}
	return PlannedStep{}, false
}

// next picks the step to work on: the unsettled one if there is one, else the first that is not done.
func (p Plan) next(r *pb.Run, unsettled *pb.Step) (PlannedStep, bool) {
	if unsettled != nil {
		return p.find(unsettled.Name)
	}
	for _, planned := range p {
		if !FindStep(r, planned.Step).GetDone() {
			return planned, true
		}
	}
	return PlannedStep{}, false
}

// isNext reports whether the run's job is for the step, and the destination, that next picks.
func (p Plan) isNext(r *pb.Run, unsettled *pb.Step) bool {
	planned, _ := p.next(r, unsettled)
	return planned.Step == r.Job.Step && planned.Destination == r.Job.Destination
}

// advance gives the run a job for its next step, or ends it.
func advance(r *pb.Run, plan Plan, now time.Time) {
	unsettled := Unsettled(r)
	if r.LaterChosen && unsettled == nil {
		r.Input, r.Later, r.LaterChosen = r.Later, nil, false
		forgetReads(r)
	}
	switch planned, more := plan.next(r, unsettled); {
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
		r.Job = &pb.Job{Step: planned.Step, Destination: planned.Destination, Since: timestamppb.New(now)}
		Requeue(r)
	}
}

// Realign brings an active run in line with a plan that a reload may have changed, and reports whether it had to.
// It is for a run whose job no writer will pull.
func Realign(r *pb.Run, plan Plan, now time.Time) bool {
	switch _, inPlan := plan.find(r.Job.Step); {
	case !inPlan:
		Kill(r, ClassConfig, phrase.New("run.step_gone", "Step", r.Job.Step), now)
	case !plan.isNext(r, Unsettled(r)):
		advance(r, plan, now)
	default:
		return false
	}
	return true
}

// Skip passes over the run's current step.
func Skip(r *pb.Run, plan Plan, now time.Time) {
	step := ensureStep(r, r.Job.Step)
	step.Done, step.Skipped, step.Doubt = true, true, nil
	advance(r, plan, now)
}
