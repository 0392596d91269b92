// Package edit records a person's correction of a record as the values that changed.
package edit

import (
	"maps"
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxSize bounds the bytes of one correction's edits.
const maxSize = 16 << 10

// Between lists what turns before into after. all is false if some of it was too large to keep.
// A list whose length has changed is one edit.
func Between(before, after any) (edits []*pb.Edit, all bool) {
	all, room := true, maxSize
	for _, e := range compare(nil, nil, before, after) {
		size := len(e.Before) + len(e.After)
		for _, name := range e.Path {
			size += len(name) + 1
		}
		if size > room {
			all = false
		} else {
			edits, room = append(edits, e), room-size
		}
	}
	return edits, all
}

// absent stands for a field that an object lacks.
type absent struct{}

func encode(value any) string {
	if value == (absent{}) {
		return ""
	}
	return expr.Encode(value)
}

func compare(edits []*pb.Edit, path []string, before, after any) []*pb.Edit {
	names, alike := namesOf(before, after)
	if !alike {
		if old, now := encode(before), encode(after); old != now {
			edits = append(edits, &pb.Edit{Path: path, Before: old, After: now})
		}
	}
	for _, name := range names {
		edits = compare(edits, append(slices.Clip(path), name), child(before, name), child(after, name))
	}
	return edits
}

// namesOf lists the fields of two objects, or the positions of two lists of one length.
func namesOf(before, after any) (names []string, alike bool) {
	switch old := before.(type) {
	case map[string]any:
		if now, isObject := after.(map[string]any); isObject {
			names = slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
			slices.Sort(names)
			return slices.Compact(names), true
		}
	case []any:
		if now, isList := after.([]any); isList && len(now) == len(old) {
			for i := range old {
				names = append(names, strconv.Itoa(i))
			}
			return names, true
		}
	}
	return nil, false
}

func child(parent any, name string) any {
	switch parent := parent.(type) {
	case map[string]any:
		if value, present := parent[name]; present {
			return value
		}
	case []any:
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(parent) {
			return parent[i]
		}
	}
	return absent{}
}

func valueAt(record any, path []string) any {
	for _, name := range path {
		record = child(record, name)
	}
	return record
}

// Apply makes edits to record, in place. It reports false at the first whose Before is not what record holds.
func Apply(record any, edits []*pb.Edit) bool {
	for _, e := range edits {
		parent, value, name := any(nil), record, ""
		for _, name = range e.Path {
			parent, value = value, child(value, name)
		}
		if encode(value) != e.Before || !set(parent, name, e.After) {
			return false
		}
	}
	return true
}

func set(parent any, name, json string) bool {
	value, err := expr.Decode([]byte(json))
	switch parent := parent.(type) {
	case map[string]any:
		if parent[name] = value; err != nil {
			delete(parent, name)
		}
		return true
	case []any:
		if i, _ := strconv.Atoi(name); child(parent, name) != (absent{}) {
			parent[i] = value
			return true
		}
	}
	return false
}

// Has reports whether record has a value at path.
func Has(record any, path []string) bool { return valueAt(record, path) != absent{} }
