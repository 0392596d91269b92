package expr

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cockroachdb/apd/v3"
	"github.com/itchyny/gojq"

	"github.com/motlan/motlan/internal/phrase"
)

// The functions in this file return a jq value or an error, as gojq expects.

var (
	errNotANumber     = phrase.New("expr.not_a_number")
	errGroupedText    = phrase.New("expr.grouped_text")
	errTextPlusText   = phrase.New("expr.text_plus_text")
	errTextPlusNumber = phrase.New("expr.text_plus_number")
	errAddTexts       = phrase.New("expr.add_texts")
	errDivisionByZero = phrase.New("expr.division_by_zero")

	// groupedText is an amount as people write it: 1.500.000, 500,000 or 1,500.25.
	groupedText = regexp.MustCompile(`^[-+]?\d{1,3}((\.\d{3})+(,\d+)?|(,\d{3})+(\.\d+)?)$`)
)

// An operation is one of jq's arithmetic operators.
type operation struct {
	exact   func(c *apd.Context, result, x, y *apd.Decimal) (apd.Condition, error)
	plainJQ func() *gojq.Code // for values that are not decimals: lists, objects, null, NaN
	cancels bool              // the operands' leading digits may cancel out
}

var operations = map[gojq.Operator]operation{
	gojq.OpAdd: {(*apd.Context).Add, plainJQ(".[0] + .[1]"), true},
	gojq.OpSub: {(*apd.Context).Sub, plainJQ(".[0] - .[1]"), true},
	gojq.OpMul: {(*apd.Context).Mul, plainJQ(".[0] * .[1]"), false},
	gojq.OpDiv: {(*apd.Context).Quo, plainJQ(".[0] / .[1]"), false},
	gojq.OpMod: {remainder, plainJQ(".[0] % .[1]"), false},
}

var power = operation{(*apd.Context).Pow, plainJQ("pow(.[0]; .[1])"), false}

func plainJQ(source string) func() *gojq.Code {
	return sync.OnceValue(func() *gojq.Code {
		code, err := gojq.Compile(mustParse(source))
		if err != nil {
			panic(err)
		}
		return code
	})
}

func (o operation) asInJQ(left, right any) any {
	value, _ := o.plainJQ().Run([]any{left, right}).Next()
	return value
}

// remainder drops the fractions of its operands first, as jq's % does.
func remainder(c *apd.Context, result, x, y *apd.Decimal) (apd.Condition, error) {
	var wholeX, wholeY apd.Decimal
	x.Modf(&wholeX, nil)
	y.Modf(&wholeY, nil)
	return c.Rem(result, &wholeX, &wholeY)
}

// operate applies an arithmetic operator.
func (e *evaluation) operate(op gojq.Operator, left, right any) any {
	o := operations[op]
	leftText, leftIsText := left.(string)
	rightText, rightIsText := right.(string)
	if op == gojq.OpAdd && leftIsText && rightIsText {
		if isAmount(leftText) && isAmount(rightText) {
			return fatalError{errTextPlusText}
		}
		return leftText + rightText
	}
	x, leftOK := asNumber(left)
	y, rightOK := asNumber(right)
	switch {
	case leftOK && rightOK:
		return e.calculate(o, x, y)
	case op == gojq.OpAdd && (leftIsText && isNumber(right) || rightIsText && isNumber(left)) && !isAmount(leftText+rightText):
		return errTextPlusNumber
	case leftIsText && isNumber(right), rightIsText && isNumber(left):
		return notANumber(leftText + rightText)
	case isAmount(leftText) && isAmount(rightText):
		return notANumber(leftText, rightText)
	case op == gojq.OpAdd && left == nil && isNumber(right):
		return e.calculate(o, 0, right)
	case op == gojq.OpAdd && right == nil && isNumber(left):
		return e.calculate(o, left, 0)
	}
	list, leftIsList := left.([]any)
	if unwanted, rightIsList := right.([]any); op == gojq.OpSub && leftIsList && rightIsList {
		return slices.DeleteFunc(append([]any{}, list...), func(item any) bool {
			return slices.ContainsFunc(unwanted, func(other any) bool { return e.equal(item, other) })
		})
	}
	return o.asInJQ(left, right)
}

// concatenate is + where one side is written as text, and so is never a number.
func concatenate(left, right any) any {
	leftText, leftIsText := left.(string)
	rightText, rightIsText := right.(string)
	switch {
	case leftIsText && rightIsText:
		return leftText + rightText
	case isNumber(left) || isNumber(right):
		return errTextPlusNumber
	}
	return operations[gojq.OpAdd].asInJQ(left, right)
}

// isAmount reports whether a person would take text for a number, whether or not it can be read as one.
func isAmount(text string) bool {
	text = strings.TrimSpace(text)
	_, ok := asNumber(text)
	return ok || isAmbiguous(text) || groupedText.MatchString(text)
}

func isAmbiguous(text string) bool {
	_, _, ambiguous := AmbiguousNumber(strings.TrimSpace(text))
	return ambiguous
}

// notANumber says why one of texts is not read as a number.
func notANumber(texts ...string) error {
	switch {
	case slices.ContainsFunc(texts, isAmbiguous):
		return fatalError{errGroupedText}
	case slices.ContainsFunc(texts, isAmount):
		return errGroupedText
	case slices.ContainsFunc(texts, numberText.MatchString):
		return errOutOfRange
	}
	return errNotANumber
}

func isFinite(number any) bool {
	float, isFloat := number.(float64)
	return !isFloat || !math.IsNaN(float) && !math.IsInf(float, 0)
}

func (e *evaluation) calculate(o operation, left, right any) any {
	if !isFinite(left) || !isFinite(right) {
		return o.asInJQ(left, right)
	}
	x, leftOK := e.decimal(left)
	y, rightOK := e.decimal(right)
	if !leftOK || !rightOK {
		return errOutOfRange
	}
	d := new(decimal)
	condition, err := o.exact(decimals, &d.Decimal, &x.Decimal, &y.Decimal)
	switch {
	case condition.DivisionByZero() || condition.DivisionUndefined() || condition.InvalidOperation():
		return errDivisionByZero
	case err != nil || d.Form != apd.Finite:
		return errOutOfRange
	}
	d.approximate = condition.Inexact() || x.approximate || y.approximate
	if o.cancels && d.approximate && d.magnitude() < min(x.magnitude(), y.magnitude())-trustedDigits {
		return 0 // only the errors of rounding are left, as in 1 / 3 * 2 - 2 / 3
	}
	return e.result(d)
}

// pow is exact for a whole exponent, as in pow(10; 2) or pow(1.1; 2).
func (e *evaluation) pow(base, exponent any) any {
	x, baseOK := asNumber(base)
	y, exponentOK := asNumber(exponent)
	if !baseOK || !exponentOK {
		return power.asInJQ(base, exponent)
	}
	if times, _ := gojq.ToFloat64(y); times != math.Trunc(times) || math.Abs(times) > 10*maxDigits || gojq.Compare(x, 0) == 0 {
		return power.asInJQ(x, y)
	}
	return e.calculate(power, x, y)
}

// sum is add, for a list with a number in it. For any other list it returns nil, which leaves it to jq.
func (e *evaluation) sum(items []any) any {
	if !slices.ContainsFunc(items, isNumber) {
		amounts := 0
		for _, item := range items {
			text, _ := item.(string)
			if item == nil || item == "" {
				continue
			}
			if !isAmount(text) {
				break
			}
			if amounts++; amounts == 2 {
				return fatalError{errAddTexts}
			}
		}
		return nil
	}
	var total any = 0
	for _, item := range items {
		total = e.operate(gojq.OpAdd, total, item)
		if _, failed := total.(error); failed {
			break
		}
	}
	return total
}

// numberIn reads text as a number, and leaves any other value for the next function to check.
func numberIn(value any) any {
	text, isText := value.(string)
	if !isText {
		return value
	}
	if number, ok := asNumber(text); ok {
		return number
	}
	return notANumber(text)
}

var roundings = map[string]func(c *apd.Context, result, x *apd.Decimal) (apd.Condition, error){
	"floor": (*apd.Context).Floor,
	"ceil":  (*apd.Context).Ceil,
	"trunc": func(_ *apd.Context, result, x *apd.Decimal) (apd.Condition, error) {
		x.Modf(result, nil)
		return 0, nil
	},
	"round":     toNearest(apd.RoundHalfUp),
	"rint":      toNearest(apd.RoundHalfEven),
	"nearbyint": toNearest(apd.RoundHalfEven),
}

func toNearest(ties apd.Rounder) func(c *apd.Context, result, x *apd.Decimal) (apd.Condition, error) {
	return func(c *apd.Context, result, x *apd.Decimal) (apd.Condition, error) {
		rounding := *c
		rounding.Rounding = ties
		return rounding.RoundToIntegralValue(result, x)
	}
}

// round applies one of roundings. It returns nil for a value that is left to jq.
func (e *evaluation) round(name string, value any) any {
	if !isNumber(value) || !isFinite(value) {
		return nil
	}
	x, ok := e.decimal(value)
	if !ok {
		return errOutOfRange
	}
	d := new(decimal)
	if _, err := roundings[name](decimals, &d.Decimal, &x.Decimal); err != nil {
		return errOutOfRange
	}
	return e.result(d)
}
