package console

import (
	"cmp"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/diff"
)

// differences lists what is left to a person: that of the whole run first, and then each write's.
func (v *runView) differences() (list []api.Difference) {
	if d := v.Difference; d.GetManual() != 0 {
		list = append(list, api.Difference{
			Cause: v.cause(d), What: v.say("difference.run." + d.Cause.Name()), Why: v.say("difference.why." + d.Manual.Name()),
			At: d.At.AsTime(), Fields: []api.FieldChange{},
		})
	}
	f, hasFlow := flow.Of(v.config, v.Run)
	for s := range run.Units(v.Run) {
		d := s.Difference
		if d.GetManual() == 0 {
			continue
		}
		shown := api.Difference{
			Step: v.stepName(s.Name), Item: v.shownKey(s), Cause: v.cause(d), At: d.At.AsTime(),
			Why: v.say("difference.why." + d.Manual.Name()),
		}
		if hasFlow && f.StepByID(s.Name) != nil {
			shown.Destination = f.StepByID(s.Name).To
		}
		shown.What = v.say("difference.what."+shown.Cause, "To", cmp.Or(v.config.DestinationTitle(flow.ShopName(v.config, v.Shop), shown.Destination), shown.Step))
		shown.Fields, shown.Incomplete = v.fields(d)
		list = append(list, shown)
	}
	return list
}

func (v *runView) say(id string, pairs ...any) string { return phrase.New(id, pairs...).In(v.language) }

func (v *runView) cause(d *pb.Difference) string {
	if d.Cause == pb.Mismatch_MISMATCH_CANCELLED && v.Rejected && !v.Cancelled {
		return "rejected"
	}
	return d.Cause.Name()
}

func (v *runView) fields(d *pb.Difference) (_ []api.FieldChange, incomplete bool) {
	before, after := v.side(d.Before), v.side(d.After)
	switch d.Cause {
	case pb.Mismatch_MISMATCH_EDITED:
		incomplete = before == nil || after == nil
	case pb.Mismatch_MISMATCH_CANCELLED, pb.Mismatch_MISMATCH_GONE:
		after, incomplete = nil, before == nil
	default: // the destination holds nothing
		before, incomplete = nil, after == nil
	}
	fields := []api.FieldChange{}
	for _, change := range diff.Fields(before, after) {
		fields = append(fields, api.FieldChange{Path: change.Path, Before: change.Before.ShownJSON(), After: change.After.ShownJSON()})
	}
	return fields, incomplete
}

// side reads one side of a stored difference. It is nil if that was not kept.
func (v *runView) side(text string) *diff.Side {
	request, isObject := flow.Stored(text).(map[string]any)
	if !isObject {
		return nil
	}
	if outputs, _ := request["watch"].([]any); len(outputs) == 1 { // its place in a list of one means nothing to people
		request["watch"] = outputs[0]
	}
	return &diff.Side{Value: v.unlessRevealed((*mask.Masker).Names, request), Shown: v.shownSent(request)}
}
