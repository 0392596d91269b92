package console

import (
	"fmt"
	"strings"

	"github.com/motlan/motlan/internal/core/mask"
	"github.com/motlan/motlan/internal/expr"
)

// unmask puts back what was hidden from the person who edited a masked copy of original. It refuses a
// mask whose value it cannot tell, rather than send *** to a destination or give one item another's data.
func unmask(edited, original any, masker *mask.Masker) (any, error) {
	return restore(edited, source{original, masker.Value(original)}, nil)
}

// A source is a stored value beside what people are shown of it. The two have the same shape.
type source struct{ real, shown any }

func (s source) field(name string) source {
	stored, _ := s.real.(map[string]any)
	shown, _ := s.shown.(map[string]any)
	return source{stored[name], shown[name]}
}

func restore(edited any, from source, path []string) (_ any, err error) {
	switch edited := edited.(type) {
	case map[string]any:
		for name, value := range edited {
			if edited[name], err = restore(value, from.field(name), append(path, "."+name)); err != nil {
				return nil, err
			}
		}
	case []any:
		for i, item := range counterparts(edited, from) {
			if edited[i], err = restore(edited[i], item, append(path, fmt.Sprintf("[%d]", i))); err != nil {
				return nil, err
			}
		}
	case string:
		if from.shown == edited {
			return from.real, nil
		}
		_, wasText := from.real.(string)
		if strings.Contains(edited, mask.Hidden) && (!wasText || from.real != from.shown) {
			return nil, invalid("%s holds a mask whose value cannot be told; type the real value, or leave the field "+
				"exactly as it was shown", mask.Clip(strings.Join(path, ""), 200))
		}
	}
	return edited, nil
}

// counterparts finds the stored item behind each edited one, in a list that may have been reordered,
// shortened or lengthened. An item that cannot be told gets none.
func counterparts(edited []any, from source) []source {
	stored, _ := from.real.([]any)
	shown, _ := from.shown.([]any)
	found := make([]source, len(edited))
	if len(shown) == 0 {
		return found
	}
	places := map[string][]int{}
	for i, item := range shown {
		for _, mark := range marks(item) {
			places[mark] = append(places[mark], i)
		}
	}
	at, inPlace := make([]int, len(edited)), len(edited) == len(shown)
	for i, item := range edited {
		at[i] = -1
		for _, mark := range marks(item) {
			if len(places[mark]) == 1 && at[i] < 0 {
				at[i] = places[mark][0]
			}
		}
		inPlace = inPlace && (at[i] < 0 || at[i] == i)
	}
	for i, j := range at {
		if inPlace {
			j = i
		}
		if j >= 0 {
			found[i] = source{stored[j], shown[j]}
		}
	}
	return found
}

// marks are what an item can be recognised by, the surest first.
func marks(item any) []string {
	list := []string{expr.Encode(item)}
	object, _ := item.(map[string]any)
	for _, name := range []string{"id", "sku"} {
		if object[name] != nil {
			list = append(list, name+" "+expr.Encode(object[name]))
		}
	}
	return list
}
