package expr

import (
	"slices"

	"github.com/itchyny/gojq"
)

// A plainPath is an expression that only names a field, such as .customer.name or $vars.warehouse.
// Most expressions are, so they are read without starting jq.
type plainPath struct {
	variable int // in Variables, or -1 for the input
	names    []string
}

// plainPathOf returns nil if q is any other expression.
func plainPathOf(q *gojq.Query) *plainPath {
	if q.Term == nil || len(q.FuncDefs) > 0 {
		return nil
	}
	base, suffixes := splitPath(q.Term)
	path := plainPath{variable: -1}
	if base.Type == gojq.TermTypeFunc {
		path.variable = slices.Index(Variables, base.Func.Name)
	}
	if base.Type != gojq.TermTypeIdentity && path.variable < 0 {
		return nil
	}
	for _, suffix := range suffixes {
		name, ok := fieldName(suffix.Index)
		if !ok {
			return nil
		}
		path.names = append(path.names, name)
	}
	return &path
}

// read gives the field if it is there. An absent field is left to the full evaluation.
func (p *plainPath) read(input any, scope Scope) (value any, found bool) {
	if p == nil {
		return nil, false
	}
	if value = input; p.variable >= 0 {
		value = scope.values()[p.variable]
	}
	for _, name := range p.names {
		object, _ := value.(map[string]any)
		if value, found = object[name]; !found {
			return nil, false
		}
	}
	return value, true
}
