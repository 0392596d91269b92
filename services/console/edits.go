package console

import (
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/edit"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/diff"
)

// correctedRecord returns the record in use. A finished run has only the one that came, so a person's edits are made
// to it again. If they cannot be, it is returned as it came, and superseded.
func (v *runView) correctedRecord() (_ any, superseded bool) {
	if !v.Input.GetCorrected() || v.Input.Record != "" || v.record() == nil {
		return v.record(), false
	}
	record := flow.Stored(expr.Encode(v.record()))
	corrections := filtered(v.Decisions, func(d *pb.Decision) bool {
		return d.Corrected && d.Action == pb.Action_ACTION_REPLAY && d.At.AsTime().After(v.Input.ReceivedAt.AsTime())
	})
	lost := func(d *pb.Decision) bool { return d.MoreEdits || d.Edits == nil || !edit.Apply(record, d.Edits) }
	if len(corrections) == 0 || slices.ContainsFunc(corrections, lost) {
		return v.record(), true
	}
	return record, false
}

// edits lists the values that a decision changed in the record.
func (v *runView) edits(d *pb.Decision) (fields []api.FieldChange) {
	if len(d.Edits) == 0 || v.eventGone() {
		return nil
	}
	for _, e := range d.Edits {
		for _, change := range diff.Fields(v.editSide(e.Path, e.Before), v.editSide(e.Path, e.After)) {
			fields = append(fields, api.FieldChange{
				Path: withPositions(e.Path, change.Path), Before: change.Before.ShownJSON(), After: change.After.ShownJSON(),
			})
		}
	}
	return fields
}

// editSide puts a value under the names in its path, by which masking judges it. It is nil for a value that is absent.
func (v *runView) editSide(path []string, text string) *diff.Side {
	if text == "" {
		return nil
	}
	value := flow.Stored(text)
	for _, name := range slices.Backward(path) {
		if _, isPosition := position(name); !isPosition {
			value = map[string]any{name: value}
		}
	}
	return &diff.Side{Value: v.unlessRevealed((*mask.Masker).Names, value), Shown: v.shown(value)}
}

// withPositions puts back into a path of names the positions that editSide left out, counted from 1.
func withPositions(stored, names []string) (path []string) {
	for _, name := range stored {
		if i, isPosition := position(name); isPosition {
			path = append(path, strconv.Itoa(i+1))
		} else if len(names) > 0 {
			path, names = append(path, names[0]), names[1:]
		}
	}
	return append(path, names...)
}

// position reads a name as a place in a list. A longer number is a field's name, and may be a phone number.
func position(name string) (int, bool) {
	i, err := strconv.Atoi(name)
	return i, err == nil && len(name) <= 4
}
