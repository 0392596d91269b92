package expr

import (
	"iter"
	"reflect"
	"slices"

	"github.com/itchyny/gojq"
)

// privatePrefix begins the names of the functions that rewritten queries call. A user's query cannot call them, since it is
// first compiled without them.
const privatePrefix = "_motlan_"

func term(t gojq.Term) *gojq.Query { return &gojq.Query{Term: &t} }

func identity() *gojq.Query { return term(gojq.Term{Type: gojq.TermTypeIdentity}) }

func literal(text string) *gojq.Query {
	return term(gojq.Term{Type: gojq.TermTypeString, Str: &gojq.String{Str: text}})
}

// call calls a function, or reads a variable.
func call(name string, args ...*gojq.Query) *gojq.Query {
	return term(gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}})
}

// callPrivate calls one of privateFunctions.
func callPrivate(name string, args ...*gojq.Query) *gojq.Query {
	return call(privatePrefix+name, args...)
}

// parens is (q) with suffixes.
func parens(q *gojq.Query, suffixes ...*gojq.Suffix) *gojq.Query {
	return term(gojq.Term{Type: gojq.TermTypeQuery, Query: q, SuffixList: suffixes})
}

func binary(left *gojq.Query, op gojq.Operator, right *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: left, Op: op, Right: right}
}

func pipe(left, right *gojq.Query) *gojq.Query { return binary(left, gojq.OpPipe, right) }

// bind is `value as variable | body`.
func bind(value *gojq.Query, variable string, body *gojq.Query) *gojq.Query {
	return &gojq.Query{Left: value, Op: gojq.OpPipe, Patterns: []*gojq.Pattern{{Name: variable}}, Right: body}
}

// replace overwrites q with another query, and keeps the functions that q defines.
func replace(q, with *gojq.Query) {
	definitions := q.FuncDefs
	*q = *with
	q.FuncDefs = slices.Concat(definitions, with.FuncDefs)
}

// splitPath returns what t begins with, and all that follows: `.a[0]` is `.` followed by `.a` and `[0]`.
func splitPath(t *gojq.Term) (gojq.Term, []*gojq.Suffix) {
	if t.Type == gojq.TermTypeIndex {
		return gojq.Term{Type: gojq.TermTypeIdentity}, slices.Concat([]*gojq.Suffix{{Index: t.Index}}, t.SuffixList)
	}
	base := *t
	base.SuffixList = nil
	return base, t.SuffixList
}

// isTerm reports whether q is one term of one of these types.
func isTerm(q *gojq.Query, types ...gojq.TermType) bool {
	return slices.Contains(types, bareTerm(q).Type)
}

// isScalar reports whether q is a number, text, a boolean or null, written out.
func isScalar(q *gojq.Query) bool {
	return isTerm(q, gojq.TermTypeNumber, gojq.TermTypeString, gojq.TermTypeTrue, gojq.TermTypeFalse, gojq.TermTypeNull)
}

// lastStage returns the part of a pipeline that gives its values.
func lastStage(q *gojq.Query) *gojq.Query {
	for q = withoutParens(q); q.Op == gojq.OpPipe; {
		q = withoutParens(q.Right)
	}
	return q
}

// calls reports whether q is a call of one of these functions.
func calls(q *gojq.Query, names ...string) bool {
	return isTerm(q, gojq.TermTypeFunc) && slices.Contains(names, bareTerm(q).Func.Name)
}

// isText reports whether q is written as text: in quotes, made by a function such as tostring, or joined to such text.
func isText(q *gojq.Query) bool {
	if q = lastStage(q); q.Op == gojq.OpAdd {
		return isText(q.Right) || isText(q.Left)
	}
	if isTerm(q, gojq.TermTypeIf) {
		choice := q.Term.If
		return isText(choice.Then) && choice.Else != nil && isText(choice.Else) &&
			!slices.ContainsFunc(choice.Elif, func(other *gojq.IfElif) bool { return !isText(other.Then) })
	}
	return isTerm(q, gojq.TermTypeString, gojq.TermTypeFormat) || calls(q, "tostring", "tojson", "join", "strftime", "strflocaltime")
}

func isComparison(op gojq.Operator) bool {
	return slices.Contains([]gojq.Operator{gojq.OpEq, gojq.OpNe, gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe}, op)
}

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
	if term := bareTerm(index.Start); term.Type == gojq.TermTypeString {
		return term.Str.Str, term.Str.Queries == nil
	}
	return "", false
}

// bareTerm returns the term that q is, inside any parentheses. The term is empty if q is nil, or has an operator or a suffix.
func bareTerm(q *gojq.Query) *gojq.Term {
	if q = withoutParens(q); q == nil || q.Term == nil || len(q.Term.SuffixList) > 0 {
		return &gojq.Term{}
	}
	return q.Term
}

func inParens(q *gojq.Query) bool {
	return q != nil && q.Term != nil && q.Term.Type == gojq.TermTypeQuery && len(q.Term.SuffixList) == 0
}

func withoutParens(q *gojq.Query) *gojq.Query {
	for inParens(q) {
		q = q.Term.Query
	}
	return q
}

// valueOfField spells out the value of a field that is written as {id} or {$key}.
func valueOfField(field *gojq.ObjectKeyVal) *gojq.Query {
	switch {
	case field.Val != nil:
		return field.Val
	case field.Key != "" && field.Key[0] == '$':
		return call(field.Key)
	}
	return term(gojq.Term{Type: gojq.TermTypeIndex, Index: &gojq.Index{Name: field.Key, Str: field.KeyString}})
}
