package run

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const keptDecisions = 100

// An Act is who decided, when and why.
type Act struct {
	By, Note string
	At       time.Time
}

// NotAllowedError says why a run's state does not allow a decision.
type NotAllowedError struct{ phrase.Phrase }

// A Replay asks for a dead run to be tried again.
type Replay struct {
	Act
	// Arrival is the record to go on with, classified afresh: the person's, the kept one, or the first.
	Arrival Arrival
	// Corrected says that the record is the person's.
	Corrected bool
	// NotDone is the person's word that a doubtful write did not happen.
	NotDone bool
	// Lookup says that the step in doubt, if there is one, can ask the destination.
	Lookup bool
}

// Apply restarts r. If the record still breaks a rule r dies again, and if `when` no longer holds it closes.
func (p Replay) Apply(r *pb.Run) error {
	if err := mustBeDead(r, "replayed"); err != nil {
		return err
	}
	if p.resumes(r) {
		p.resume(r)
		return nil
	}
	doubted := Unsettled(r)
	switch {
	case p.Arrival.RunID() != r.Id:
		return NotAllowedError{phrase.New("run.refused.other_key")}
	case doubted != nil && !p.NotDone && (!p.Lookup || !p.Arrival.Wanted()):
		return NotAllowedError{phrase.New("run.refused.in_doubt", "Step", doubted.Name)}
	case p.NotDone && MayLandFor(r, p.At) > 0:
		return NotAllowedError{phrase.New("run.too_soon", "Seconds", math.Ceil(MayLandFor(r, p.At).Seconds()))}
	}
	decision := Note(r, pb.Action_ACTION_REPLAY, p.Act)
	decision.Corrected, decision.NotDone = p.Corrected, p.NotDone && doubted != nil
	if decision.NotDone {
		doubted.Doubt, doubted.UnavailableAt, doubted.DeclaredAbsent = nil, nil, true
	}
	sent, changed := r.Input, p.Arrival.Input.Record != r.Input.Record
	if changed && Unsettled(r) == nil {
		forgetReads(r)
	}
	if Unsettled(r) == nil { // else the write in doubt must stay as it was sent
		reopenReads(r)
	}
	for _, step := range r.Steps {
		if !step.Done {
			rewind(step)
		}
	}
	if !p.Arrival.Wanted() {
		finish(r, Closed, p.At)
		return nil
	}
	start(r, p.Arrival, p.At)
	if changed && Unsettled(r) != nil { // a lookup made from another record could miss the write
		r.Input, r.Later, r.LaterChosen = sent, r.Input, r.State != Dead
	}
	return nil
}

// forgetReads drops what was worked out from the old record. Writes stand.
func forgetReads(r *pb.Run) {
	r.Steps = slices.DeleteFunc(r.Steps, func(s *pb.Step) bool { return s.Done && (s.ReadOnly || s.Skipped) })
	if !Wrote(r) && !r.Cancelled {
		r.Change = nil
	}
}

// reopenReads has the steps since the last write made again, since whoever replays may have changed
// what they read. A result that a person gave stands.
func reopenReads(r *pb.Run) {
	for _, step := range slices.Backward(r.Steps) {
		switch {
		case !step.Done, step.Confirmed && step.ReadOnly:
		case step.ReadOnly, step.Skipped:
			step.Done, step.Skipped = false, false
		default:
			return
		}
	}
}

func rewind(step *pb.Step) {
	if step.Refused && !step.EverDoubted {
		step.Generation++ // the destination may have cached its refusal under the old step key
	}
	step.Used, step.BadOutputs, step.Refused, step.Result, step.Answers = 0, 0, false, "", nil
}

// TryNow ends a run's backoff.
func TryNow(r *pb.Run, act Act) error {
	if r.State != Waiting {
		return NotAllowedError{phrase.New("run.refused.not_waiting", "State", r.State.Name())}
	}
	Note(r, pb.Action_ACTION_TRY_NOW, act)
	r.Job.Due = nil
	Requeue(r)
	return nil
}

// Confirm takes a person's word that the step which died did happen, and goes on from the next.
// A result, as JSON, replaces any that the step has. reads says that the step only reads.
func Confirm(r *pb.Run, plan Plan, act Act, result string, reads bool) error {
	if err := mustBeDead(r, "confirmed"); err != nil {
		return err
	}
	if r.Death.Step == "" {
		return NotAllowedError{phrase.New("run.refused.no_step")}
	}
	Note(r, pb.Action_ACTION_CONFIRM, act).Corrected = result != ""
	step := ensureStep(r, r.Death.Step)
	step.Done, step.Doubt, step.Answers, step.ReadOnly = true, nil, nil, reads
	step.Confirmed = true
	if result != "" {
		step.Result = result
	}
	advance(r, plan, act.At)
	return nil
}

// Dismiss closes a dead run for good.
func Dismiss(r *pb.Run, act Act) error {
	if err := mustBeDead(r, "dismissed"); err != nil {
		return err
	}
	Note(r, pb.Action_ACTION_DISMISS, act)
	finish(r, Closed, act.At)
	return nil
}

// Assign names the person who is dealing with a dead run.
func Assign(r *pb.Run, act Act, owner string) error {
	if err := mustBeDead(r, "assigned"); err != nil {
		return err
	}
	Note(r, pb.Action_ACTION_ASSIGN, act)
	r.Assignee = owner
	return nil
}

// Note adds a person's act to the run's history.
func Note(r *pb.Run, action pb.Action, act Act) *pb.Decision {
	decision := &pb.Decision{
		Action: action, By: act.By, Note: act.Note, At: timestamppb.New(act.At), Death: proto.CloneOf(r.Death),
	}
	r.Decisions = keepLast(append(r.Decisions, decision), keptDecisions)
	return decision
}

func mustBeDead(r *pb.Run, verb string) error {
	if r.State != Dead {
		return NotAllowedError{phrase.New("run.refused.not_dead", "Verb", verb, "State", r.State.Name())}
	}
	return nil
}
