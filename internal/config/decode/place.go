package decode

import (
	"fmt"
	"reflect"
	"slices"
)

// Position is a line of a file. Line is zero for the whole file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Place is where one decoded field came from. A field left out has its parent's position and no value.
type Place struct {
	Entry
	// hasProblem means that a problem already explains this field, so no other is reported for it.
	hasProblem bool
	// misspelt lists, for a struct, the keys that its unknown ones were probably meant to be.
	misspelt []string
}

// Places is keyed by the address of a field, a list's element, or a struct.
type Places map[any]*Place

// Written reports whether the file has a field.
func (ps Places) Written(field any) bool { return ps[field].Value != nil }

// Valid reports whether the fields have no problem, so that a check may rely on them.
func (ps Places) Valid(fields ...any) bool {
	return !slices.ContainsFunc(fields, func(field any) bool { return ps[field].hasProblem })
}

// Quote gives a field's text as the file has it, so never the value of a ${VARIABLE}.
func (ps Places) Quote(field any) string { return ps[field].Value.Quote() }

// QuotePart quotes something read from a field, unless it may be the value of a variable.
func (ps Places) QuotePart(field any, part string) string {
	if ps[field].Value.HasVariable() {
		return ps.Quote(field)
	}
	return Quote(part)
}

// Refuse reports a problem with a field, unless the field already has one.
func (d *Decoder) Refuse(field any, message, hint string) {
	if at := d.Places[field]; !at.hasProblem {
		at.hasProblem = true
		d.Problems.Add(at.Position, message, hint)
	}
}

// Warn reports a field that is allowed but probably not meant.
func (d *Decoder) Warn(field any, message, hint string) {
	d.Warnings.Add(d.Places[field].Position, message, hint)
}

// Walk visits each value under root that the file has and that was read without a problem, by its address.
func (ps Places) Walk(root any, visit func(field any)) { ps.walkValue(reflect.ValueOf(root), visit) }

func (ps Places) walkValue(v reflect.Value, visit func(field any)) {
	if v.CanAddr() {
		if field := v.Addr().Interface(); ps[field] != nil && ps.Written(field) && ps.Valid(field) {
			visit(field)
		}
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			ps.walkValue(v.Elem(), visit)
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			ps.walkValue(item, visit)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("yaml") != "-" { // a derived field may lead back to v
				ps.walkValue(value, visit)
			}
		}
	}
}

// Absent reports whether a field was left out, rather than misspelled.
func (ps Places) Absent(field any) bool { return !ps.Written(field) && ps.Valid(field) }
