package run

import (
	"cmp"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Replay asks for a dead run to be tried again.
type Replay struct {
	Act
	// Arrival is the record to go on with, classified afresh: the person's, or the newest.
	Arrival Arrival
	// Corrected says that the record is the person's.
	Corrected bool
	// Edits are what the person changed in it. MoreEdits says that they are not all.
	Edits     []*pb.Edit
	MoreEdits bool
	// NotDone is the person's word that a doubtful write did not happen.
	NotDone bool
	// Lookup says that the step in doubt, if there is one, can ask the destination, or be sent again under a transactional key.
	Lookup bool
}

// Apply restarts r. If the record still breaks a rule r dies again.
func (p Replay) Apply(r *pb.Run) error {
	if err := mustBeUndecided(r, "replayed"); err != nil {
		return err
	}
	if p.resumes(r) {
		p.resume(r)
		return nil
	}
	doubted, closes := Unsettled(r), p.closes(r)
	switch {
	case p.Arrival.RunID() != r.Id:
		return NotAllowedError{phrase.New("run.refused.other_key")}
	case doubted != nil && !p.NotDone && (!p.Lookup || closes):
		return NotAllowedError{phrase.New("run.refused.in_doubt", "Step", doubted.Name)}
	case p.NotDone && MayLandFor(r, p.At) > 0:
		return NotAllowedError{phrase.New("run.too_soon", "Seconds", math.Ceil(MayLandFor(r, p.At).Seconds()))}
	}
	decision := Note(r, pb.Action_ACTION_REPLAY, p.Act)
	decision.Corrected, decision.NotDone = p.Corrected, p.NotDone && doubted != nil
	decision.Edits, decision.MoreEdits = p.Edits, p.MoreEdits
	if decision.NotDone {
		doubted.Doubt, doubted.UnavailableAt, doubted.DeclaredAbsent = nil, nil, true
	}
	w := walk{r, p.Arrival.Plan, p.At}
	p.takeRecord(w)
	switch {
	case closes:
		r.Unstarted = !r.Keyless && !Wrote(r) // a newer record may yet ask for it
		r.Dismissed = !r.Unstarted
		w.close()
	case p.Arrival.Refusal != nil && !Withdrawn(r) && (r.Unjudged || p.Arrival.Input.Refusal != nil || !p.Arrival.Unjudged):
		w.die(Unit{}, p.Arrival.Refusal.Class, p.Arrival.Refusal.Reason)
	default:
		r.Unjudged = false
		advance(r, w.plan, p.At)
	}
	return nil
}

// closes reports whether the flow no longer wants the run. Once its `when` has held, no later record closes it.
func (p Replay) closes(r *pb.Run) bool {
	movedOn := !r.Unjudged && !proto.Equal(eventOf(Newest(r)), eventOf(Origin(r)))
	return !p.Arrival.Wanted() && !movedOn && !Withdrawn(r)
}

// takeRecord gives the run the replay's record, and its unfinished units a fresh start.
func (p Replay) takeRecord(w walk) {
	in, old := proto.CloneOf(p.Arrival.Input), Newest(w.Run)
	if in.Corrected = old.Corrected || p.Corrected; in.Corrected { // it stands for the record that came
		in.Hash, in.Version = old.Hash, old.Version
	}
	w.Summary = cmp.Or(p.Arrival.Summary, w.Summary)
	if w.Later, w.Label, w.Versions = in, p.Arrival.Label, 0; p.Arrival.Cancels {
		cancel(w.Run, p.At)
	}
	if Unsettled(w.Run) == nil { // else the write in doubt must stay as it was sent
		w.takeLater()
		w.reopenReads()
	}
	for s := range Units(w.Run) {
		if !s.Done {
			rewind(s)
		}
	}
	if s := FindStep(w.Run, w.Death.Step); s != nil && w.Death.Class == ClassOverdue {
		s.Since = nil // only this wait starts again
	}
	w.Death = nil
}

// reopenReads has the steps since the last write made again, since whoever replays may have changed
// what they read. A result that a person gave stands.
func (w walk) reopenReads() {
	steps := w.plan
	if i := steps.index(w.Death.Step); i >= 0 && UnitAt(w.Death) != (Unit{Step: w.Death.Step}) {
		steps = steps[:i] // later steps may have been written before this item or correction
	}
	for _, p := range slices.Backward(steps) {
		switch s := FindStep(w.Run, p.Step); {
		case Withdrawn(w.Run), Written(s), len(s.GetItems()) > 0:
			return
		case !s.GetDone(), s.Passed, s.Confirmed, p.Wait.For != 0 && (p.Wait.For != ForPerson || !s.Skipped):
		case s.ReadOnly && p.Wait.For == 0:
			s.Done, s.Skipped, s.Unchecked, s.Difference = false, false, false, nil
		case s.Skipped && !w.Complete && len(steps) == len(w.plan):
			s.Unchecked, s.Opened, s.Sent = true, true, nil
		}
	}
}

// close ends a run that sends nothing more.
func (w walk) close() {
	if w.Unstarted {
		w.finish(Closed)
	} else {
		advance(w.Run, w.plan, w.now)
	}
}

func rewind(step *pb.Step) {
	if step.Refused && !step.EverDoubted {
		step.Generation++ // the destination may have cached its refusal under the old step key
	}
	step.Used, step.BadOutputs, step.Refused, step.Result, step.Answers = 0, 0, false, "", nil
}
