package expr

import (
	"slices"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/motlan/motlan/internal/phrase"
)

// Truth is what a condition says.
type Truth int

const (
	// Neither is no value, null, or what other languages take for false: "false" in any case, zero as a number or
	// as text, and empty text.
	Neither Truth = iota
	// False is the boolean only.
	False
	// True is any other value.
	True
)

func (e *Expr) truthOf(value any) Truth {
	if isNumber(value) && givesPosition(e.query) {
		return True // `.tags | index("vip")` gives 0 for the first tag
	}
	switch value := value.(type) {
	case nil:
		return Neither
	case bool:
		if !value {
			return False
		}
	case string:
		text := strings.TrimSpace(value)
		if number, err := strconv.ParseFloat(text, 64); text == "" || strings.EqualFold(text, "false") || err == nil && number == 0 {
			return Neither
		}
	default:
		if number, ok := gojq.ToFloat64(value); ok && number == 0 {
			return Neither
		}
	}
	return True
}

func givesPosition(q *gojq.Query) bool {
	if q = lastStage(q); q.Op == gojq.OpAlt {
		return givesPosition(q.Left) && (givesPosition(q.Right) || isTerm(q.Right, gojq.TermTypeFalse, gojq.TermTypeNull))
	}
	return calls(q, "index", "rindex")
}

// Truth evaluates the expression as a condition. Several values must agree: if some are True and some are not,
// that is an error. It is False only if all are.
func (e *Expr) Truth(input any, scope Scope) (Truth, error) {
	return e.combinedTruth(e.All(input, scope))
}

// Holds reports whether the expression's Truth is True.
func (e *Expr) Holds(input any, scope Scope) (bool, error) {
	truth, err := e.Truth(input, scope)
	return truth == True, err
}

// HoldsStrictly is Holds, except that to read an absent field is an error, unless it is written with ? or //.
func (e *Expr) HoldsStrictly(input any, scope Scope) (bool, error) {
	truth, err := e.combinedTruth(e.all(forMatching, input, scope))
	return truth == True, err
}

// HoldsForAll reports whether the expression gives at least one value, and only values that are True.
func (e *Expr) HoldsForAll(input any, scope Scope) (bool, error) {
	values, err := e.All(input, scope)
	return len(values) > 0 && !slices.ContainsFunc(values, func(value any) bool { return e.truthOf(value) != True }), err
}

func (e *Expr) combinedTruth(values []any, err error) (Truth, error) {
	var count [True + 1]int
	for _, value := range values {
		count[e.truthOf(value)]++
	}
	switch {
	case err != nil || len(values) == 0:
		return Neither, err
	case count[True] == len(values):
		return True, nil
	case count[True] > 0:
		return Neither, phrase.New("expr.true_and_false", "Source", e)
	case count[False] == len(values):
		return False, nil
	}
	return Neither, nil
}
