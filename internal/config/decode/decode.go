// Package decode reads a YAML file into a tagged struct, with its variables, includes and templates, and remembers
// the line of every field. It reports all problems at once, and never quotes a value that came from a variable.
//
// It reads these struct tags:
//
//	yaml      the key
//	default   the value of a key that is left out, as a user would write it
//	validate  validator's constraints on a value that is written
package decode

import (
	"encoding"
	"fmt"
	"path/filepath"
	"reflect"

	"github.com/motlan/motlan/internal/expr"
)

// Decoder holds what was found while reading one config, and collects the problems of the checks that follow.
type Decoder struct {
	Places
	Problems, Warnings Problems
	// Dir is the config's folder.
	Dir string
	// Partial means that some definitions could not be read, so a name that seems unknown may be among them.
	Partial bool
	// Document is what was decoded.
	Document Document

	dotenv map[string]variable
	keysOf func(reflect.Type) []string
}

// New returns a Decoder for a config in dir. keysOf gives the keys that a struct's mapping may have: those of its
// fields, and any that are left for FillMore.
func New(dir string, keysOf func(reflect.Type) []string) *Decoder {
	return &Decoder{Places: Places{}, Dir: dir, keysOf: keysOf}
}

// File fills the struct that target points to from the file at path, the files it includes and the .env beside it.
// filled is false if the file could not be read at all. The Decoder has the problems in either case.
// rewrite gets the tree once its includes and templates are resolved, and returns the one to decode.
func (d *Decoder) File(path string, target any, rewrite func(root *Node) *Node) (filled bool) {
	root := d.parseFile(path)
	if !d.readDotenv(filepath.Join(d.Dir, ".env")) || root == nil {
		return false
	}
	root = d.withTemplates(d.withIncludes(root))
	d.Document = Document{root, map[*Node]string{}}
	root = rewrite(root)
	d.decode(Entry{root.Position, "", root}, reflect.ValueOf(target).Elem(), "")
	return true
}

// Disabler is a struct that may be written as `off` in place of a mapping.
type Disabler interface{ Disable() }

// decode fills v from what the file has at e, and reports whether v is valid.
// A problem inside a list or a mapping marks only the part that has it.
func (d *Decoder) decode(e Entry, v reflect.Value, rules string) bool {
	at := &Place{Entry: e}
	d.Places[v.Addr().Interface()] = at
	at.hasProblem = !d.fill(e, v, rules)
	return !at.hasProblem
}

func (d *Decoder) fill(e Entry, v reflect.Value, rules string) bool {
	switch target := v.Addr().Interface().(type) {
	case *JSON:
		known := len(d.Problems)
		target.Value = d.literal(e)
		return len(d.Problems) == known && e.Value.Shape != Unreadable
	case *expr.Body:
		return d.fillBody(e, target)
	case Shorthand:
		return d.fillShorthand(e, v, target)
	case Deferred:
		return true
	case Disabler:
		if e.Value.Shape == Scalar {
			d.setDefaults(Place{Entry: e}, v, "")
			target.Disable()
			return d.fillScalar(e, reflect.ValueOf(new(off)).Elem(), "")
		}
	case encoding.TextUnmarshaler:
		return d.fillScalar(e, v, rules)
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.decode(e, v.Elem(), rules)
	case reflect.Struct:
		return d.fillStruct(e, v)
	case reflect.Map:
		return d.fillMap(e, v)
	case reflect.Slice:
		return d.fillList(e, v) && d.satisfies(e, v, rules)
	}
	return d.fillScalar(e, v, rules)
}

// expect reports a value of another shape than the one wanted.
func (d *Decoder) expect(e Entry, want Shape, hint string) bool {
	if got := e.Value; got.Shape != want && got.Shape != Unreadable {
		wanted := (&Node{Shape: want}).describe()
		d.Problems.Add(e.Position, fmt.Sprintf("`%s` must be %s, but is %s", e.Key, wanted, got.describe()), hint)
	}
	return e.Value.Shape == want
}

func (d *Decoder) fillList(e Entry, v reflect.Value) bool {
	if !e.Value.isNull() && !d.expect(e, List, "write it as [first, second], or begin each item's line with `- `") {
		return false
	}
	v.Set(reflect.MakeSlice(v.Type(), len(e.Value.Items), len(e.Value.Items)))
	for i, item := range e.Value.Items {
		d.decode(Entry{item.Position, e.Key, item}, v.Index(i), "")
	}
	return true
}

const (
	mappingHint = "indent its keys below it, with a space after each colon"
	// commaHint goes with a key that is not quoted, since it may be the tail of a secret that a comma cut off.
	commaHint = "give it a value or remove it; inside { }, put quotes around a value that holds a comma"
)

func (d *Decoder) fillMap(e Entry, v reflect.Value) bool {
	if !e.Value.isNull() && !d.expect(e, Mapping, mappingHint) {
		return false
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, child := range e.Value.Entries {
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := setText(key, child.Key); err != nil {
			d.reject(child.Position, Quote(child.Key), err)
			continue
		}
		if child.Value.Shape == Blank && value.Kind() == reflect.String {
			d.Problems.Add(child.Position, describeEntry(e)+" has a key with no value", commaHint)
			continue
		}
		d.decode(child, value, "")
		v.SetMapIndex(key, value)
	}
	return true
}
