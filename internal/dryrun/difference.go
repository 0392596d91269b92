package dryrun

import (
	"encoding/json"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Difference is between what a destination holds and what the flow now says, and is left to a person.
type Difference struct {
	// Step is empty if it is about the whole run.
	Step  string `json:"step,omitempty"`
	Item  string `json:"item,omitempty"`
	Cause string `json:"cause"`
	Why   string `json:"why"`
	// Before and After are the step's request, or the flow's `watch`.
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
}

// whyManual is for the flow's author, so it names the keys.
var whyManual = map[pb.Manual]string{
	pb.Manual_MANUAL_UNKNOWN:   "Motlan would not know for sure what the destination holds",
	pb.Manual_MANUAL_REPEAT:    "the record came before, and with no `version` it may be a late resend",
	pb.Manual_MANUAL_UNDONE:    "what was cancelled or undone is never redone",
	pb.Manual_MANUAL_EITHER_OR: "a written step's `when` no longer holds, so the two may be either-or",
	pb.Manual_MANUAL_PRESET:    "only the preset added this event; to let it start a step, list it under `on.updates`",
}

func differences(f flow.Flow, r *pb.Run) (list []Difference) {
	if r.Difference.GetManual() != 0 {
		list = append(list, differenceOf(f, r.Difference))
	}
	for s := range run.Units(r) {
		if s.Difference.GetManual() != 0 {
			d := differenceOf(f, s.Difference)
			d.Step, d.Item = f.StepByID(s.Name).Name, hide(f, s.Item)
			list = append(list, d)
		}
	}
	return list
}

func differenceOf(f flow.Flow, d *pb.Difference) Difference {
	shown := Difference{Cause: d.Cause.Name(), Why: whyManual[d.Manual], Before: jsonOf(f, d.Before), After: jsonOf(f, d.After)}
	correction := "`undo`"
	if d.Cause == pb.Mismatch_MISMATCH_EDITED {
		correction = "`amend`"
	}
	switch d.Manual {
	case pb.Manual_MANUAL_NO_CORRECTION:
		shown.Why = "the step has no " + correction
	case pb.Manual_MANUAL_DECLINED:
		shown.Why = "the `when` of its " + correction + " does not hold"
	default: // whyManual has it
	}
	return shown
}

// jsonOf gives a JSON string where hiding a secret has broken the JSON.
func jsonOf(f flow.Flow, text string) json.RawMessage {
	if text = hide(f, text); text == "" || json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	quoted, _ := json.Marshal(text) // text cannot fail
	return quoted
}
