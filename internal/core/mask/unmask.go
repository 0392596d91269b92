package mask

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Unmask puts back what was hidden from the person who edited a masked copy of original. It refuses a
// mask whose value it cannot find, rather than send *** to a destination or give one item another's data.
func (m *Masker) Unmask(edited, original any) (any, error) {
	return m.restore(edited, pair{original, m.Value(original)}, nil)
}

// A pair is a stored value beside what people are shown of it. The two have the same shape.
type pair struct{ real, shown any }

func (m *Masker) restore(edited any, from pair, path []string) (_ any, err error) {
	switch edited := edited.(type) {
	case map[string]any:
		return m.restoreObject(edited, from, path)
	case []any:
		for i, item := range matchItems(edited, from) {
			if edited[i], err = m.restore(edited[i], item, append(path, fmt.Sprintf("[%d]", i))); err != nil {
				return nil, err
			}
		}
	case string:
		return m.restoreText(edited, from, path)
	}
	return edited, nil
}

func (m *Masker) restoreObject(edited map[string]any, from pair, path []string) (_ any, err error) {
	stored, _ := from.real.(map[string]any)
	shown, _ := from.shown.(map[string]any)
	realNames := map[string]string{}
	for name, masked := range m.known().fieldNames(stored) {
		realNames[masked] = name
	}
	object := make(map[string]any, len(edited))
	for name, value := range edited {
		realName, path := cmp.Or(realNames[name], name), append(path, "."+name)
		if _, isStored := stored[realName]; !isStored && strings.HasPrefix(name, Hidden) {
			return nil, unknownMask(path)
		}
		if object[realName], err = m.restore(value, pair{stored[realName], shown[name]}, path); err != nil {
			return nil, err
		}
	}
	return object, nil
}

func (m *Masker) restoreText(edited string, from pair, path []string) (any, error) {
	_, isObject := from.real.(map[string]any)
	_, isList := from.real.([]any)
	stored, wasText := from.real.(string)
	// Any value may have been shown as a mask, since a page also knows the run's earlier records.
	if from.shown == edited || edited == Hidden && from.real != nil && !isObject && !isList {
		return from.real, nil
	}
	if inner := innerJSON(edited); inner != nil && innerJSON(stored) != nil {
		restored, err := m.restore(inner, pair{innerJSON(stored), innerJSON(from.shown)}, path)
		return expr.Encode(restored), err
	}
	if strings.Contains(edited, Hidden) && (!wasText || !strings.Contains(stored, Hidden)) {
		return nil, unknownMask(path)
	}
	return edited, nil
}

func unknownMask(path []string) error {
	return phrase.New("refusal.unknown_mask", "Path", Clip(strings.Join(path, ""), 200))
}

// matchItems finds the stored item behind each edited one, in a list that may have been reordered,
// shortened or lengthened. An item that cannot be recognised gets none.
func matchItems(edited []any, from pair) []pair {
	stored, _ := from.real.([]any)
	shown, _ := from.shown.([]any)
	found := make([]pair, len(edited))
	if len(shown) == 0 {
		return found
	}
	places := map[string][]int{}
	for i, item := range shown {
		for _, id := range identifiers(item) {
			places[id] = append(places[id], i)
		}
	}
	at, inPlace := make([]int, len(edited)), len(edited) == len(shown)
	for i, item := range edited {
		at[i] = -1
		for _, id := range identifiers(item) {
			if len(places[id]) == 1 && at[i] < 0 {
				at[i] = places[id][0]
			}
		}
		inPlace = inPlace && (at[i] < 0 || at[i] == i)
	}
	for i, j := range at {
		if inPlace {
			j = i
		}
		if j >= 0 {
			found[i] = pair{stored[j], shown[j]}
		}
	}
	return found
}

// identifiers lists what an item can be recognised by, the most reliable first.
func identifiers(item any) []string {
	list := []string{expr.Encode(item)}
	object, _ := item.(map[string]any)
	for _, name := range []string{"id", "sku"} {
		if object[name] != nil {
			list = append(list, name+" "+expr.Encode(object[name]))
		}
	}
	return list
}
