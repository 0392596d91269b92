package flow

import (
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Masker knows the values of one or more records or results, and what the flow says of them.
func (f Flow) Masker(values ...any) *mask.Masker { return Masker(f.Config, []Flow{f}, values...) }

// Masker is for values that several flows take, or none.
func Masker(c *config.Config, flows []Flow, values ...any) *mask.Masker {
	choice := new(mask.Choice)
	for _, f := range flows {
		choice.Wording = append(append(choice.Wording, f.Privacy.Wording...), expr.Encode(f.Shop.Vars.Value), f.Shop.Slug, f.Name)
		for _, value := range values {
			choice.Hidden = append(choice.Hidden, f.picked(f.Mask, value)...)
			choice.Shown = append(append(choice.Shown, f.picked(f.Show, value)...), f.problemMark(value)...)
			for _, origin := range f.origins(slices.Concat(f.Privacy.KeyFields, f.Privacy.LabelFields), value) {
				if origin.NamesOrder() {
					choice.Shown = append(choice.Shown, origin.Value)
				}
			}
		}
	}
	return mask.New(c.Secrets, values, choice)
}

func (f Flow) picked(paths []*expr.Expr, value any) (picked []any) {
	for _, path := range paths {
		values, _ := path.All(value, f.Scope(nil, value)) // a value of another shape has nothing there
		picked = append(picked, values...)
	}
	return picked
}

// StepMasker also knows what earlier steps found, which a step may send and hear echoed.
func (f Flow) StepMasker(scope expr.Scope) *mask.Masker {
	results, _ := scope.Steps.(map[string]any)
	return f.Masker(slices.AppendSeq([]any{scope.Record, scope.Item, scope.Sent, scope.Result}, maps.Values(results))...)
}

// MaskerOf is Masker for a run whose flow may have been removed.
func MaskerOf(c *config.Config, r *pb.Run, values ...any) *mask.Masker {
	if f, ok := Of(c, r); ok {
		return f.Masker(values...)
	}
	return Masker(c, nil, values...)
}

// ResultMasker also knows each of the run's results, since a step may echo what another found.
func ResultMasker(c *config.Config, r *pb.Run, records ...any) *mask.Masker {
	known := slices.Clone(records)
	f, hasFlow := Of(c, r)
	for step := range run.Units(r) {
		if !hasFlow || f.StepByID(step.Name) == nil || f.StepByID(step.Name).Approve == nil { // an approval's is a user's name and note
			known = append(known, Stored(step.Result))
		}
	}
	return MaskerOf(c, r, known...)
}

// ShownKey returns a record's key as people see it.
func (f Flow) ShownKey(record any, key run.Key) string {
	return f.shownName(record, key.Text, f.Privacy.KeyFields)
}

// ShownLabel is LabelOf as people see it, and as it is stored. A label with nothing to show gives way to the key.
func (f Flow) ShownLabel(record any, scope expr.Scope, key run.Key) string {
	label := f.LabelOf(record, scope, key)
	if label == key.Text {
		return mask.Clip(f.ShownKey(record, key), maxLabel)
	}
	if label = f.shownName(record, label, f.Privacy.LabelFields); label == mask.Hidden {
		return ""
	}
	return mask.Clip(label, maxLabel)
}

// shownName looks no further than the fields that text is made from, if they are an order's ordinary numbers.
func (f Flow) shownName(record any, text string, fields []config.Field) string {
	origins := f.origins(fields, record)
	mayBePersonal := func(o mask.Origin) bool { return !o.NamesOrder() }
	if text == "" || len(f.Mask) == 0 && !slices.ContainsFunc(origins, mayBePersonal) {
		return text
	}
	return f.Masker(record).Key(text, origins...)
}

func (f Flow) origins(fields []config.Field, record any) []mask.Origin {
	origins := make([]mask.Origin, len(fields))
	for i, field := range fields {
		origins[i] = mask.Origin{
			Path: field.Path, Value: expr.At(record, field.Path...), OfPreset: f.Source().Descriptor.NamesOrderBy(field.Spelled),
		}
	}
	return origins
}

// differing is empty for a key that is shown as it is.
func differing(shown string, key run.Key) string {
	if shown == key.Text {
		return ""
	}
	return shown
}
