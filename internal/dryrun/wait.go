package dryrun

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// How a Wait ends.
const (
	// Assumed is for a time that is taken to have passed, and an approval that is taken to be given.
	Assumed = "assumed"
	// Met is for a wait that a sample has ended.
	Met = "met"
	// Late is for `late: continue`, once no sample is left.
	Late = "late"
	// Open is for a wait that needs another sample.
	Open = "open"
)

// A Wait is a step's `wait` or `approve`.
type Wait struct {
	// For is what the run waits for, in words.
	For      string `json:"for"`
	Question string `json:"question,omitempty"`
	End      string `json:"end"`

	// Source is the one whose record ends the wait, if any.
	Source string `json:"-"`
}

// passWait takes a sleeping run past its wait, and reports false if there is none or that needs another record.
func (t *trial) passWait() bool {
	if t.Wait == nil || t.Wait.For == run.ForCall { // the run that writes its value of `once` is dead
		return false
	}
	step, past := t.flow.StepByID(t.Wait.Step), run.FindStep(t.Run, t.Wait.Step)
	switch {
	case step.Approve != nil:
		return t.approve(step, past)
	case t.Wait.For == run.ForEvent && t.allComes:
		t.assumeEvent()
		return true
	case t.Wait.For == run.ForEvent && (step.Wait.Late != "continue" || !t.ledger.lastEvent):
		t.note(step, Open, Step{Wait: t.waitOf(step, past)})
		return false
	}
	t.now = t.Wait.Due.AsTime()
	run.Wake(t.Run, t.plan, t.now)
	return true
}

func (t *trial) approve(step *config.Step, past *pb.Step) bool {
	wait := &Wait{
		For:      "the approval of " + cmp.Or(strings.Join(step.Approve.By, " or "), "an operator"),
		Question: hide(t.flow.Flow, past.Question.Text), End: Assumed,
	}
	t.note(step, wait.Question, Step{Wait: wait})
	return run.Approve(t.Run, t.plan, run.Act{At: t.now}, expr.Encode(ExampleApproval(step))) == nil
}

// ExampleApproval is the result of an approval that nobody has been asked for.
func ExampleApproval(step *config.Step) map[string]any {
	return map[string]any{"by": cmp.Or(cmp.Or(step.Approve.By...), "operator"), "note": ""}
}

func (t *trial) waitOf(step *config.Step, past *pb.Step) *Wait {
	own := step.Wait
	wait := &Wait{End: Assumed, Source: own.Source}
	switch {
	case own.Source != "":
		wait.For, wait.End = "a record of "+own.Source+", for up to "+durationText(own.Within.Duration), Met
	case own.Until != nil:
		wait.For, wait.End = "`"+own.Until.String()+"` to hold, for up to "+durationText(own.Within.Duration), Met
	case own.At == nil:
		wait.For = durationText(own.For.Duration)
	case own.At.Expr == nil:
		wait.For = fmt.Sprintf("the clock to show %02d:%02d", own.At.TimeOfDay/60, own.At.TimeOfDay%60)
	default:
		wait.For = "the time that `" + own.At.Expr.String() + "` gives"
	}
	if !past.Done {
		wait.End = Open
	} else if past.Result == "null" {
		wait.End = Late
	}
	return wait
}

// durationText writes a duration as a config would.
func durationText(d time.Duration) string {
	const day = 24 * time.Hour
	if d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}
