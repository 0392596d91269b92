package platform

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxDepth is the most brackets that a field's name may have and still be read as nested.
	maxDepth = 16
	// maxIndex is the first number in brackets that is a field's name, such as a product's id, and not a list's index.
	maxIndex = maxFields
)

// pathOf splits data[items][0][sku] into data, items, 0 and sku; [] gives "". It is nil for any other kind of name.
func pathOf(name string) []string {
	stem, rest, opened := strings.Cut(name, "[")
	rest, closed := strings.CutSuffix(rest, "]")
	depth := strings.Count(rest, "][") + 1
	if !opened || !closed || stem == "" || depth > maxDepth ||
		strings.Count(rest, "[") != depth-1 || strings.Count(rest, "]") != depth-1 {
		return nil
	}
	return append([]string{stem}, strings.Split(rest, "][")...)
}

// A branch is one level of a form's nested fields.
type branch struct {
	values   []any
	children map[string]*branch
	// length is one more than the highest index among children.
	length int
}

func (b *branch) add(path []string, value any) {
	if len(path) == 0 {
		b.values = append(b.values, value)
		return
	}
	name, rest := path[0], path[1:]
	if name == "" {
		// lines[][sku] and lines[][quantity] fill one item, and the next begins when a name repeats, as in Rails.
		name = strconv.Itoa(b.length - 1)
		if last := b.children[name]; b.length == 0 || len(rest) == 0 || last.has(rest) {
			name = strconv.Itoa(b.length)
		}
	}
	if b.children[name] == nil {
		if b.children == nil {
			b.children = map[string]*branch{}
		}
		b.children[name] = &branch{}
		if index, isIndex := indexOf(name); isIndex || path[0] == "" {
			b.length = max(b.length, index+1)
		}
	}
	b.children[name].add(rest, value)
}

// has reports whether a path has its value. One with [] in it can always take another.
func (b *branch) has(path []string) bool {
	for _, name := range path {
		if b = b.children[name]; b == nil {
			return false
		}
	}
	return true
}

// value is a list, in the order of its indexes and without gaps, if all of its names are indexes, and else an object.
func (b *branch) value() any {
	if b.children == nil {
		return oneOrList(b.values)
	}
	names := slices.Collect(maps.Keys(b.children))
	if slices.ContainsFunc(names, func(name string) bool { _, isIndex := indexOf(name); return !isIndex }) {
		object := make(map[string]any, len(names))
		for name, child := range b.children {
			object[name] = child.value()
		}
		return object
	}
	slices.SortFunc(names, func(x, y string) int { return cmp.Or(len(x)-len(y), strings.Compare(x, y)) })
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = b.children[name].value()
	}
	return list
}

func indexOf(name string) (index int, isIndex bool) {
	index, err := strconv.Atoi(name)
	return index, err == nil && index >= 0 && index < maxIndex && strconv.Itoa(index) == name
}
