package pages

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

// A record past these limits is shown as JSON.
const (
	maxFields = 1000
	maxDepth  = 12
	maxLabel  = 60
)

// A fieldList is users' JSON as people read it: a list of named values.
type fieldList struct {
	Fields []field
	JSON   string
	value  any
}

// A field is one plain value in a fieldList.
type field struct {
	Name, Label, Text string
	// Aside says what the field belongs to.
	Aside string
	// path has a list's positions from 0.
	path  []string
	value any
	set   func(any)
}

// Lines says that a one-line box would lose part of the text.
func (f field) Lines() bool { return strings.Contains(f.Text, "\n") }

// FieldList lays users' JSON out. It has no fields if the JSON is too large for them, or is a plain value.
func (v *visit) FieldList(data json.RawMessage) fieldList {
	s := fieldList{JSON: string(data)}
	s.value, _ = expr.Decode(data) // the API wrote it, or left it out
	if !s.add(v, s.value, nil, nil, nil) {
		s.Fields = nil
	} else if indented := new(bytes.Buffer); json.Indent(indented, data, "", "  ") == nil {
		s.JSON = indented.String()
	}
	return s
}

func (s *fieldList) add(v *visit, value any, path, labels []string, set func(any)) (fits bool) {
	if len(path) > maxDepth || len(s.Fields) >= maxFields {
		return false
	}
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if !s.add(v, value[name], append(path, name), append(labels, v.fieldLabel(name)), func(edited any) { value[name] = edited }) {
				return false
			}
		}
	case []any:
		for i, item := range value {
			if !s.add(v, item, append(path, strconv.Itoa(i)), append(labels, strconv.Itoa(i+1)), func(edited any) { value[i] = edited }) {
				return false
			}
		}
	default:
		s.Fields = append(s.Fields, field{
			Name: "f" + strconv.Itoa(len(s.Fields)), Label: strings.Join(labels, " › "), path: slices.Clone(path),
			Text: shownText(value), value: value, set: set,
		})
	}
	return len(path) > 0 || len(s.Fields) == 0 || s.Fields[0].set != nil
}

func (v *visit) fieldLabel(name string) string {
	return cmp.Or(v.Text("page.field."+name), mask.Clip(name, maxLabel))
}

// shownText is a value as a browser would hand it back untouched.
func shownText(value any) string {
	return strings.ReplaceAll(unixLines(expr.Text(value)), "\x00", "\ufffd")
}
