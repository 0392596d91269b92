package config

import (
	"slices"

	"github.com/motlan/motlan/internal/expr"
)

// Privacy is what the masking of a flow's runs needs, worked out once.
type Privacy struct {
	// KeyFields and LabelFields are the parts of the record that the key and the label are made from.
	KeyFields, LabelFields []Field
	// Wording is the text of the flow's expressions, templates, messages and step names.
	Wording []string
}

// A Field is a part of the record.
type Field struct {
	Path []string
	// Spelled is the path as jq spells it, and as a preset lists its ids.
	Spelled string
}

func (l *loader) findPrivacy(f *Flow) {
	f.Privacy = Privacy{KeyFields: FieldsOf(f.Key), LabelFields: FieldsOf(f.Label)}
	l.Walk(f, func(field any) {
		switch field := field.(type) {
		case *expr.Expr:
			f.Privacy.Wording = append(f.Privacy.Wording, field.String())
		case *expr.Template:
			f.Privacy.Wording = append(f.Privacy.Wording, field.String())
		case *Rule:
			f.Privacy.Wording = append(f.Privacy.Wording, field.Message)
		case *Step:
			f.Privacy.Wording = append(f.Privacy.Wording, field.Name, field.To, field.Prompt)
		}
	})
	for _, step := range f.Steps {
		step.Needed = l.neededOf(f, step)
	}
}

// Needed has the paths that a flow reads in what a run keeps of a step. An empty path is the whole value.
type Needed struct{ Result, Sent, Item [][]string }

func (l *loader) neededOf(f *Flow, step *Step) (needed Needed) {
	for _, read := range l.readsUnder(f) {
		if read.From == "$steps" && (len(read.Path) == 0 || read.Path[0] == step.Name) {
			needed.Result = append(needed.Result, read.Path[min(len(read.Path), 1):])
		}
	}
	for _, read := range l.readsUnder(step.Rules) {
		if read.From == expr.Input {
			needed.Result = append(needed.Result, read.Path)
		}
	}
	lists := map[string]*[][]string{"$result": &needed.Result, "$sent": &needed.Sent, "$item": &needed.Item}
	for _, read := range l.readsUnder(step.Corrections()) {
		if list := lists[read.From]; list != nil {
			*list = append(*list, read.Path)
		}
	}
	return needed
}

// FieldsOf lists the parts of the record that an expression reads. e may be nil.
func FieldsOf(e *expr.Expr) (fields []Field) {
	if e == nil {
		return nil
	}
	for _, read := range e.Reads() {
		if spelled := recordPath(read); spelled != "" {
			fields = append(fields, Field{read.Path, spelled})
		}
	}
	return fields
}

// NamesOrderBy reports whether the platform has an id or a number of its own at a path, such as ".id".
func (p *Platform) NamesOrderBy(path string) bool {
	return slices.Contains(p.UniqueIDs, path) || p.Preset != nil && slices.Contains(p.Preset.IDs, path)
}

// HasRevealingSource reports whether any source has `reveal`.
func (c *Config) HasRevealingSource() bool {
	for _, shop := range c.Shops {
		for _, source := range shop.Sources {
			if source.Reveal {
				return true
			}
		}
	}
	return false
}
