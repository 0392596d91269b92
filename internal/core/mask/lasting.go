package mask

import (
	"slices"

	"github.com/motlan/motlan/internal/expr"
)

// Lasting returns what of users' JSON may outlive its event: harmless values, codes, and all that is under the needed
// paths. Another field is left out, so that an expression which reads it stops rather than send a mask.
func (m *Masker) Lasting(value any, needed [][]string) any {
	lasting, _ := m.known().lasting(value, place{}, needed)
	return lasting
}

func (k *known) lasting(value any, at place, needed [][]string) (_ any, kept bool) {
	if slices.ContainsFunc(needed, func(path []string) bool { return len(path) == 0 }) {
		return value, true
	}
	switch value := value.(type) {
	case nil, bool:
		return value, true
	case []any:
		list := []any{}
		for _, item := range value {
			if item, kept := k.lasting(item, at, needed); kept {
				list = append(list, item)
			}
		}
		return list, len(list) > 0 || len(value) == 0
	case map[string]any:
		object := map[string]any{}
		for name, field := range value {
			under := pathsUnder(name, needed)
			if field, kept := k.lasting(field, at.field(name), under); len(under) > 0 || kept && !k.hidesName(name) {
				object[name] = field
			}
		}
		return object, true
	}
	text := expr.Text(value)
	isCode := at.classOf(value) == unknown && !at.ofPerson && IsOrderNumber(text) && !k.repeatsPersonal(textOf(text))
	if !k.hidden[text] && (text == "" || isCode || k.shows(value, at)) {
		return value, true
	}
	return Hidden, false
}

func pathsUnder(name string, paths [][]string) (under [][]string) {
	for _, path := range paths {
		if path[0] == name {
			under = append(under, path[1:])
		}
	}
	return under
}
