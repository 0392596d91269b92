package expr

import (
	"iter"
	"reflect"

	"github.com/itchyny/gojq"
)

// walk calls visit with each node of a syntax tree (*gojq.Query, *gojq.Term, *gojq.Func and so on), parents first.
// It skips the children of a node for which visit returns false. visit may change the node that it is given.
// It uses reflection because gojq has no visitor.
func walk(root any, visit func(node any) bool) { walkValue(reflect.ValueOf(root), visit) }

func walkValue(v reflect.Value, visit func(node any) bool) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() && visit(v.Interface()) {
			walkValue(v.Elem(), visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walkValue(v.Index(i), visit)
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			walkValue(field, visit)
		}
	}
}

// nodes gives each node of one type under root, and root itself: nodes[gojq.Func](query).
func nodes[T any](root any) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		more := true
		walk(root, func(node any) bool {
			if match, ok := node.(*T); ok && more {
				more = yield(match)
			}
			return more
		})
	}
}

// fieldName returns the NAME of .NAME, ."NAME" or .["NAME"]. Any other index, and nil, have none.
func fieldName(index *gojq.Index) (name string, ok bool) {
	switch {
	case index == nil || index.IsSlice:
		return "", false
	case index.Name != "":
		return index.Name, true
	case index.Str != nil:
		return index.Str.Str, index.Str.Queries == nil
	}
	if term := bareTerm(index.Start); term != nil && term.Type == gojq.TermTypeString {
		return term.Str.Str, term.Str.Queries == nil
	}
	return "", false
}

// bareTerm returns the term that q is, inside any parentheses, or nil if q has an operator or a suffix.
func bareTerm(q *gojq.Query) *gojq.Term {
	if q = unwrapped(q); q.Term == nil || len(q.Term.SuffixList) > 0 {
		return nil
	}
	return q.Term
}

// unwrapped returns q without the parentheses around it.
func unwrapped(q *gojq.Query) *gojq.Query {
	for q.Term != nil && q.Term.Type == gojq.TermTypeQuery && len(q.Term.SuffixList) == 0 {
		q = q.Term.Query
	}
	return q
}
