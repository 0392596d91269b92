package expr

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Key is One for a key. It is an error to make text of a field that is absent or null, since every such record
// would have the same key.
//
// A run's id is made from its key, so a key must never change between releases. Key therefore uses jq's own
// operators first. Only if they fail does it use decimal arithmetic, which also reads text as numbers.
func (e *Expr) Key(input any, scope Scope) (any, error) {
	key, _, err := e.KeyAndRounded(input, scope)
	return key, err
}

// KeyAndRounded is Key. If jq's own operators would have put a long number in it with its last digits lost, as
// "HD-\(.id | round)" does, it also returns that key, which earlier releases used and other records may share.
func (e *Expr) KeyAndRounded(input any, scope Scope) (key, rounded any, err error) {
	if value, found := e.plain.read(input, scope); found {
		return value, nil, nil
	}
	var state evaluation
	values, failure := e.runIn(&state, forKeys, input, scope)
	if state.rounded && len(values) == 1 {
		rounded = absentAsNulls(values[0])
	}
	if _, refused := errors.AsType[phrase.Phrase](failure); failure != nil && !refused || isInexact(values) || state.rounded {
		values, failure = e.run(forDecimalKeys, input, scope)
	}
	key, err = e.only(values, e.failed(failure))
	if text, isText := key.(string); isText && e.emptyKey != "" && normalize(text, nil) == normalize(e.emptyKey, nil) {
		return nil, nil, e.failed(phrase.New("expr.key_parts_empty"))
	}
	return absentAsNulls(key), rounded, err
}

// LacksKey reports whether an error of Key means that the record lacks a field of the key.
func LacksKey(err error) bool {
	return slices.ContainsFunc(phrase.Of(err).Stored().GetCauses(), func(cause *pb.Phrase) bool {
		return slices.Contains([]string{"expr.key_field_missing", "expr.key_part_null", "expr.key_parts_empty"}, cause.GetId())
	})
}

// isInexact reports whether value has a float too large to tell one whole number from the next. Such a value is never used as a key.
func isInexact(value any) bool {
	if list, isList := value.([]any); isList {
		return slices.ContainsFunc(list, isInexact)
	}
	float, isFloat := value.(float64)
	return isFloat && math.Abs(float) >= 1<<53
}

// emptyKey returns the key that q gives when every value in it is empty: "HD-" for "HD-\(.number)".
// It is "" for a query that does more than join literal text and other values.
func emptyKey(q *gojq.Query) string {
	var text strings.Builder
	filled := false
	var add func(q *gojq.Query)
	add = func(q *gojq.Query) {
		switch q = withoutParens(q); {
		case q.Op == gojq.OpPipe && calls(q.Right, "normalize", "ascii_downcase", "ascii_upcase", "trim"):
			add(q.Left)
		case q.Op == gojq.OpAdd:
			add(q.Left)
			add(q.Right)
		case isTerm(q, gojq.TermTypeString):
			text.WriteString(q.Term.Str.Str)
			for _, part := range q.Term.Str.Queries {
				add(part)
			}
		default:
			filled = true
		}
	}
	if add(q); !filled {
		return ""
	}
	return strings.TrimSpace(text.String())
}
