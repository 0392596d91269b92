package expr

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/itchyny/gojq"
	"golang.org/x/text/unicode/norm"

	"github.com/motlan/motlan/internal/phrase"
)

// evaluationVariable passes the evaluation to the functions that need it.
const evaluationVariable = "$" + privatePrefix + "evaluation"

// An evaluation is the state of one evaluation of an expression.
type evaluation struct {
	meter    meter
	patterns *patterns
	zone     *time.Location
	now      time.Time
	// approximations has all the digits of each result that was rounded, by the value that stands for it.
	approximations map[any]*decimal
	// instants has the seconds since the epoch of each broken-down time whose zone is known, by its first item.
	instants map[*any]instant
	// rounded is set when a float that isInexact becomes a part of a key's text.
	rounded bool
}

// A fatalError stops an evaluation even under try or ?. It is for values that plain jq computes with: the user's
// fallback, as in `tonumber? // 0`, was not written for them, and would be sent in their place.
type fatalError struct{ error }

// publicFunctions are those that Motlan adds to jq.
var publicFunctions = []gojq.CompilerOption{gojq.WithFunction("normalize", 0, 0, normalize)}

// normalize gives one spelling for text that people type: Vietnamese letters may be one character or several.
func normalize(value any, _ []any) any {
	if _, isText := value.(string); !isText && !isNumber(value) {
		return phrase.New("expr.normalize_needs_text", "Type", gojq.TypeOf(value))
	}
	return norm.NFC.String(strings.ToLower(strings.TrimSpace(Text(value))))
}

// privateFunctions are those that rewritten queries call.
func privateFunctions() []gojq.CompilerOption {
	options := []gojq.CompilerOption{
		unary("as_null", absentAsNull), unary("as_nulls", absentAsNulls),
		unary("present", requirePresent), unary("complete", requireComplete),
		method("key_part", 0, func(e *evaluation, value any, _ []any) any {
			e.rounded = e.rounded || isInexact(value)
			return requireKeyPart(value)
		}),
		function("missing", 2, func(value any, args []any) any { return missing(value, args[0], Text(args[1]), false) }),
		function("missing_or_null", 2, func(value any, args []any) any { return missing(value, args[0], Text(args[1]), true) }),

		method("number", 0, func(_ *evaluation, value any, _ []any) any { return numberIn(value) }),
		function("exact", 1, func(_ any, args []any) any { return json.Number(Text(args[0])) }),
		operator("concatenate", gojq.OpAdd, func(_ *evaluation, left, right any) any { return concatenate(left, right) }),
		method("pow", 2, func(e *evaluation, _ any, args []any) any {
			e.meter.spend(maxDigits * decimalWork)
			return e.pow(args[0], args[1])
		}),
		method("round", 1, func(e *evaluation, value any, args []any) any { return e.round(Text(args[0]), value) }),
		method("sum", 0, func(e *evaluation, value any, _ []any) any {
			items, _ := value.([]any)
			e.meter.spend(decimalWork * count(items))
			return e.sum(items)
		}),
		method("keys", 1, func(e *evaluation, value any, args []any) any {
			keys, _ := value.([]any)
			if e.meter.read(keys); e.meter.failure != nil {
				return e.meter.failure
			}
			sorted, err := sortKeys(keys, args[0] == "group")
			if err != nil {
				return err
			}
			return sorted
		}),

		unary("time", checkedTime),
		method("now", 0, func(e *evaluation, _ any, _ []any) any { return e.clock() }),
		function("date", 1, func(value any, args []any) any { return checkedDate(value, args[0]) }),
		method("fromdate", 0, func(e *evaluation, value any, _ []any) any { return e.fromDate(value) }),
		method("local_seconds", 0, func(e *evaluation, value any, _ []any) any { return e.localSeconds(value) }),
		method("local_epoch", 0, func(e *evaluation, value any, _ []any) any { return e.localEpoch(value) }),
		method("note_instant", 2, func(e *evaluation, value any, args []any) any {
			return e.noteInstant(value, instant{args[0], args[1] == "local"})
		}),
		method("instant", 0, func(e *evaluation, value any, _ []any) any { return e.instantOf(value).seconds }),
		method("is_local", 0, func(e *evaluation, value any, _ []any) any { return e.instantOf(value).local }),
		unary("names_zone", func(format any) any { return zoneInLayout.MatchString(Text(format)) }),
		method("format_local", 1, func(e *evaluation, value any, args []any) any { return e.formatLocal(value, args[0]) }),
	}
	for op := gojq.OpAdd; op <= gojq.OpLe; op++ {
		apply := (*evaluation).operate
		if isComparison(op) {
			apply = (*evaluation).compare
		}
		options = append(options, operator(op.String(), op, func(e *evaluation, left, right any) any { return apply(e, op, left, right) }))
	}
	return options
}

func function(name string, arity int, f func(value any, args []any) any) gojq.CompilerOption {
	return gojq.WithFunction(privatePrefix+name, arity, arity, f)
}

func unary(name string, f func(value any) any) gojq.CompilerOption {
	return function(name, 0, func(value any, _ []any) any { return f(value) })
}

// method is a function whose first argument is evaluationVariable.
func method(name string, arity int, f func(e *evaluation, value any, args []any) any) gojq.CompilerOption {
	return function(name, arity+1, func(value any, args []any) any {
		e, ok := args[0].(*evaluation)
		if !ok {
			return phrase.New("expr.reserved_name", "Name", evaluationVariable)
		}
		result := f(e, value, args[1:])
		if fatal, ok := result.(fatalError); ok {
			e.meter.stop(fatal.error)
		}
		return result
	})
}
