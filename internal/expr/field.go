package expr

import (
	"slices"
	"strings"

	"github.com/itchyny/gojq"
)

// Field narrows an expression that builds an object, or a list of objects, to what it gives for one field. That is nil
// if it leaves the field out. known is false if only its input could tell, as for `.order` or `del(.note)`.
// The result is for Reads and Texts; for a list it gives each item's field in turn.
func (e *Expr) Field(name string) (field *Expr, known bool) {
	q, known := fieldOf(e.query, name)
	if q == nil {
		return nil, known
	}
	field, err := Compile(q.String())
	return field, err == nil
}

func fieldOf(q *gojq.Query, name string) (field *gojq.Query, known bool) {
	if q == nil { // the inside of []
		return nil, true
	}
	if len(q.FuncDefs) > 0 {
		body := *q
		body.FuncDefs = nil
		if field, known = fieldOf(&body, name); field != nil {
			field = &gojq.Query{FuncDefs: q.FuncDefs, Term: enclosed(field).Term}
		}
		return field, known
	}
	if q.Term != nil {
		return fieldOfTerm(q.Term, name)
	}
	if q.Op != gojq.OpPipe && q.Op != gojq.OpAdd && q.Op != gojq.OpComma {
		return nil, false
	}
	right, known := fieldOf(q.Right, name)
	switch {
	case !known:
		return nil, false
	case q.Op == gojq.OpPipe && right != nil && needsLeft(q, right):
		piped := *q
		piped.Right = enclosed(right)
		return &piped, true
	case q.Op == gojq.OpPipe, q.Op == gojq.OpAdd && right != nil && bareTerm(q.Right).Type == gojq.TermTypeObject:
		return right, true
	}
	left, known := fieldOf(q.Left, name)
	switch {
	case !known:
		return nil, false
	case right == nil && q.Op == gojq.OpAdd, right == nil && left == nil:
		return left, true
	case left == nil || right == nil: // some items have the field, and some do not
		return nil, false
	}
	return &gojq.Query{Left: enclosed(left), Op: gojq.OpComma, Right: enclosed(right)}, true
}

func fieldOfTerm(t *gojq.Term, name string) (field *gojq.Query, known bool) {
	switch {
	case len(t.SuffixList) > 0:
	case t.Type == gojq.TermTypeQuery:
		return fieldOf(t.Query, name)
	case t.Type == gojq.TermTypeArray:
		return fieldOf(t.Array.Query, name)
	case t.Type == gojq.TermTypeObject:
		for _, pair := range slices.Backward(t.Object.KeyVals) {
			key, fixed := fieldName(&gojq.Index{Name: strings.TrimPrefix(pair.Key, "$"), Str: pair.KeyString, Start: pair.KeyQuery})
			if !fixed || pair.Val != nil && strings.HasPrefix(pair.Key, "$") {
				return nil, false
			} else if key == name {
				return valueOfField(pair), true
			}
		}
		return nil, true
	}
	return nil, false
}

// needsLeft reports whether what follows a pipe uses the input, or the variable, that the pipe gives it.
func needsLeft(pipe, right *gojq.Query) bool {
	if len(pipe.Patterns) > 0 {
		return strings.Contains(right.String(), pipe.Patterns[0].Name) // a pattern that takes a value apart has no name
	}
	return slices.ContainsFunc((&Expr{query: right}).Reads(), func(read Read) bool { return read.From == Input })
}

func enclosed(q *gojq.Query) *gojq.Query { return term(gojq.Term{Type: gojq.TermTypeQuery, Query: q}) }
