package run

import (
	"cmp"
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
	// Batch names the bulk decision that it is part of, if any.
	Batch string
}

// NotAllowedError says why a run's state does not allow a decision.
type NotAllowedError struct{ phrase.Phrase }

// TryNow ends a run's backoff.
func TryNow(r *pb.Run, act Act) error {
	if r.Wait != nil {
		return NotAllowedError{phrase.New("run.refused.sleeping", "Step", r.Wait.Step)}
	}
	if r.State != Waiting {
		return NotAllowedError{phrase.New("run.refused.not_waiting", "State", r.State.Name())}
	}
	Note(r, pb.Action_ACTION_TRY_NOW, act)
	r.Job.Due = nil
	Requeue(r)
	return nil
}

// Confirm takes a person's word that the unit which died did happen, and goes on from the next.
// A result, as JSON, replaces any that it has. reads says that the step writes nothing.
func Confirm(r *pb.Run, plan Plan, act Act, result string, reads bool) error {
	if err := mustBeUndecided(r, "confirmed"); err != nil {
		return err
	}
	if r.Death.Step == "" {
		return NotAllowedError{phrase.New("run.refused.no_step")}
	}
	if planned, _ := plan.find(r.Death.Step); planned.Wait.For == ForPerson {
		return NotAllowedError{phrase.New("run.refused.confirm_approval", "Step", r.Death.Step)}
	}
	Note(r, pb.Action_ACTION_CONFIRM, act).Corrected = result != ""
	w, s := walk{r, plan, act.At}, ensure(r, UnitAt(r.Death))
	if s.Split != "" && (!s.Done || s.Unchecked) { // its items could not be listed, so a person has entered them
		joinItems(s)
		s.Done = false
	}
	if !s.Done { // else only its result was lacking
		w.confirm(s)
		s.ReadOnly = reads
	}
	if s.Confirmed = true; result != "" && s.Revision == 0 {
		s.Result = result
	}
	advance(r, plan, act.At)
	return nil
}

// confirm marks a unit as made. A write in doubt is confirmed as it was sent, and any other for the newest record,
// which is the one that the person was shown.
func (w walk) confirm(s *pb.Step) {
	unit := UnitOf(s)
	sent := w.plan.view(w.Run, unit, w.now).Sent
	if s.Doubt != nil {
		happened(w.Run, s, cmp.Or(s.Pending, sent))
		return
	}
	w.takeLater()
	happened(w.Run, s, cmp.Or(w.plan.view(w.Run, unit, w.now).Sent, sent))
}

// Dismiss ends a dead run, which then sends nothing more. What it wrote can still come back as changed.
// plan is nil if its flow is gone.
func Dismiss(r *pb.Run, plan Plan, act Act) error {
	if err := mustBeUndecided(r, "dismissed"); err != nil {
		return err
	}
	Note(r, pb.Action_ACTION_DISMISS, act)
	if s := Unsettled(r); s != nil && s.Revision == 0 {
		s.Sent = cmp.Or(s.Pending, plan.view(r, UnitOf(s), act.At).Sent) // it may be there, so its changes are shown
	} else if s != nil {
		Find(r, UnitOf(s).Write()).Sent = &pb.Sent{Unknown: true}
	}
	r.Dismissed = true
	advance(r, plan, act.At)
	return nil
}

// DismissAndUndo ends a dead run as a rejection does. A write in doubt must be settled first.
func DismissAndUndo(r *pb.Run, plan Plan, act Act) error {
	if err := mustBeUndecided(r, "dismissed"); err != nil {
		return err
	}
	if s := Unsettled(r); s != nil {
		return NotAllowedError{phrase.New("run.refused.in_doubt", "Step", s.Name)}
	}
	Note(r, pb.Action_ACTION_DISMISS, act).Undo = true
	if s := Find(r, UnitAt(r.Death)); s != nil && !s.Done {
		rewind(s)
	}
	r.Rejected = true
	advance(r, plan, act.At)
	return nil
}

// Assign names the person who is dealing with a run in the inbox.
func Assign(r *pb.Run, act Act, owner string) error {
	if err := mustBeDead(r, "assigned"); err != nil && Needs(r) == "" {
		return err
	}
	Note(r, pb.Action_ACTION_ASSIGN, act)
	r.Assignee = owner
	return nil
}

// Note adds a person's act to the run's history.
func Note(r *pb.Run, action pb.Action, act Act) *pb.Decision {
	decision := &pb.Decision{
		Action: action, By: act.By, Note: act.Note, At: timestamppb.New(act.At), Death: proto.CloneOf(r.Death), Batch: act.Batch,
	}
	r.Decisions = keepLast(append(r.Decisions, decision), keptDecisions)
	if action != pb.Action_ACTION_ASSIGN {
		r.Revision++
	}
	return decision
}

// mustBeUndecided is mustBeDead, and also refuses an overdue approval, which only its approvers can decide.
func mustBeUndecided(r *pb.Run, verb string) error {
	if OpenApproval(r) != nil {
		return NotAllowedError{phrase.New("run.refused.open_approval")}
	}
	return mustBeDead(r, verb)
}

func mustBeDead(r *pb.Run, verb string) error {
	if r.State != Dead {
		return NotAllowedError{phrase.New("run.refused.not_dead", "Verb", verb, "State", r.State.Name())}
	}
	return nil
}
