package mask

import (
	"fmt"
	"strings"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Unmask puts back what was hidden from the person who edited a masked copy of original. It refuses a
// mask whose value it cannot find, rather than send *** to a destination or give one item another's data.
func (m *Masker) Unmask(edited, original any) (any, error) {
	return restore(edited, pair{original, m.Value(original)}, nil)
}

// A pair is a stored value beside what people are shown of it. The two have the same shape.
type pair struct{ real, shown any }

func (s pair) field(name string) pair {
	stored, _ := s.real.(map[string]any)
	shown, _ := s.shown.(map[string]any)
	return pair{stored[name], shown[name]}
}

func restore(edited any, from pair, path []string) (_ any, err error) {
	switch edited := edited.(type) {
	case map[string]any:
		for name, value := range edited {
			if edited[name], err = restore(value, from.field(name), append(path, "."+name)); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range matchItems(edited, from) {
			if edited[i], err = restore(edited[i], item, append(path, fmt.Sprintf("[%d]", i))); err != nil {
				return nil, err
			}
		}
	case string:
		if from.shown == edited {
			return from.real, nil
		}
		_, wasText := from.real.(string)
		if strings.Contains(edited, Hidden) && (!wasText || from.real != from.shown) {
			return nil, phrase.New("refusal.unknown_mask", "Path", Clip(strings.Join(path, ""), 200))
		}
	}
	return edited, nil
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
