// Package diff lists the fields in which two values of users' JSON differ.
package diff

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/expr"
)

// A Side is a value, with the masked copy of it that people are shown. A nil Side is a value that is absent.
// Values are compared unmasked, or a change of address would not be one.
type Side struct{ Value, Shown any }

// ShownJSON encodes the masked copy. It is nil for a value that is absent.
func (s *Side) ShownJSON() json.RawMessage {
	if s == nil {
		return nil
	}
	return json.RawMessage(expr.Encode(s.Shown))
}

// A Change is one plain value that differs. Its path is made of what is shown.
type Change struct {
	Path []string
	// Fields is Path without the elements of lists, so it is the same for each line of an order.
	Fields        []string
	Before, After *Side
}

// Fields lists the changes, in the order of the fields' names.
func Fields(before, after *Side) []Change { return compare(nil, Change{}, before, after) }

func compare(changes []Change, at Change, before, after *Side) []Change {
	if before != nil && after != nil && expr.Encode(before.Value) == expr.Encode(after.Value) {
		return changes
	}
	if before.plain() != nil || after.plain() != nil {
		changes = append(changes, Change{at.Path, at.Fields, before.plain(), after.plain()})
	}
	for _, p := range pairFields(before, after) {
		inner := Change{Path: append(slices.Clip(at.Path), p.name), Fields: append(slices.Clip(at.Fields), p.name)}
		changes = compare(changes, inner, p.before, p.after)
	}
	for _, p := range pairElements(before.elements(), after.elements()) {
		changes = compare(changes, Change{Path: append(slices.Clip(at.Path), p.name), Fields: at.Fields}, p.before, p.after)
	}
	return changes
}

// A pair is the same field or element on both sides.
type pair struct {
	name          string
	before, after *Side
}

func pairFields(before, after *Side) (pairs []pair) {
	old, now := before.fields(), after.fields()
	names := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		pairs = append(pairs, pair{name, old[name], now[name]})
	}
	return pairs
}

// pairElements leaves out the elements that both lists have, and pairs the rest by identity. Paired by place, one
// line that was removed would make every later line differ.
func pairElements(before, after []element) (pairs []pair) {
	encoded := func(e element) string { return expr.Encode(e.Value) }
	_, old, now := match(before, after, encoded)
	if len(old)+len(now) == 0 { // only their order differs
		for i := range before {
			pairs = append(pairs, pair{strconv.Itoa(i + 1), before[i].Side, after[i].Side})
		}
		return pairs
	}
	pairs, old, now = match(old, now, func(e element) string { return identity(e.Value) })
	for _, e := range old {
		pairs = append(pairs, pair{e.name, e.Side, nil})
	}
	for _, e := range now {
		pairs = append(pairs, pair{e.name, nil, e.Side})
	}
	return pairs
}

// match pairs the elements that have the same key, in order, and returns those of each list that are left.
func match(before, after []element, key func(element) string) (pairs []pair, old, now []element) {
	places, taken := map[string][]int{}, make([]bool, len(before))
	for i, e := range before {
		k := key(e)
		places[k] = append(places[k], i)
	}
	for _, e := range after {
		k := key(e)
		if len(places[k]) == 0 {
			now = append(now, e)
			continue
		}
		i := places[k][0]
		places[k], taken[i] = places[k][1:], true
		pairs = append(pairs, pair{e.name, before[i].Side, e.Side})
	}
	for i, e := range before {
		if !taken[i] {
			old = append(old, e)
		}
	}
	return pairs, old, now
}

// identifying lists the fields by which staff know a line of an order, best first.
var identifying = []string{"sku", "SKU", "ProductCode", "productCode", "code", "id", "Id"}

// identity is empty for a value that has none of those fields.
func identity(value any) string {
	object, _ := value.(map[string]any)
	for _, name := range identifying {
		if field := object[name]; field != nil && field != "" {
			return expr.Text(field)
		}
	}
	return ""
}

type element struct {
	*Side
	name string
}

func (s *Side) elements() (elements []element) {
	if s == nil {
		return nil
	}
	values, _ := s.Value.([]any)
	shown, _ := s.Shown.([]any)
	for i, value := range values {
		name := identity(shown[i])
		if name == "" {
			name = strconv.Itoa(i + 1)
		}
		elements = append(elements, element{&Side{value, shown[i]}, name})
	}
	return elements
}

func (s *Side) fields() map[string]*Side {
	if s == nil {
		return nil
	}
	values, _ := s.Value.(map[string]any)
	shown, _ := s.Shown.(map[string]any)
	fields := make(map[string]*Side, len(values))
	for name, value := range values {
		fields[name] = &Side{value, shown[name]}
	}
	return fields
}

// plain returns s if it is neither an object nor a list, and otherwise nil.
func (s *Side) plain() *Side {
	if s != nil {
		switch s.Value.(type) {
		case map[string]any, []any:
			return nil
		}
	}
	return s
}
