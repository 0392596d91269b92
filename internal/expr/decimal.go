package expr

import (
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/motlan/motlan/internal/phrase"
)

const (
	// maxDigits bounds a number's significant digits, and how far from the decimal point they may begin.
	maxDigits = 100
	// floatDigits is how many digits a float64 always gives back as they were.
	floatDigits = 15
	// An approximate result whose first trustedDigits end in zeros from shortDigits on is taken to be that short
	// number: 100 / 3 * 3 is 100. The digits beyond hold the errors of rounding.
	trustedDigits, shortDigits = 70, 50
)

var (
	decimals = apd.BaseContext.WithPrecision(maxDigits)

	// numberText is what jq's tonumber reads.
	numberText = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

	errOutOfRange = phrase.New("expr.out_of_range", "Digits", maxDigits)
)

// A decimal is an operand or a result of arithmetic.
type decimal struct {
	apd.Decimal
	approximate bool // it was rounded to maxDigits, as 1 / 3 is, or was worked out from one that was
}

func isNumber(value any) bool {
	switch value.(type) {
	case int, float64, *big.Int, json.Number:
		return true
	}
	return false
}

// asNumber returns a number as it is, and the number that text holds.
func asNumber(value any) (number any, ok bool) {
	text, isText := value.(string)
	if !isText {
		return value, isNumber(value)
	}
	text = strings.TrimSpace(text)
	if whole, err := strconv.Atoi(text); err == nil {
		return whole, true
	}
	if isAmbiguous(text) || !numberText.MatchString(text) {
		return nil, false
	}
	d, ok := parseDecimal(text)
	if !ok {
		return nil, false
	}
	return d.value(), true
}

// parseDecimal is not ok for a number outside the limits.
func parseDecimal(text string) (*decimal, bool) {
	d := new(decimal)
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		d.SetInt64(whole)
		return d, true
	}
	if len(text) > 3*maxDigits { // the time to parse grows faster than the length
		return nil, false
	}
	if _, _, err := d.SetString(text); err != nil || d.Form != apd.Finite {
		return nil, false
	}
	d.Reduce(&d.Decimal)
	return d, d.inRange()
}

// magnitude counts the digits before the decimal point, or negatively the zeros after it.
func (d *decimal) magnitude() int64 { return d.NumDigits() + int64(d.Exponent) }

func (d *decimal) inRange() bool {
	return d.IsZero() || d.NumDigits() <= maxDigits && -maxDigits < d.magnitude() && d.magnitude() <= maxDigits
}

// value returns d as a number of the type that jq would have given, where that loses nothing, so that it is
// encoded as jq would encode it.
func (d *decimal) value() any {
	d.Reduce(&d.Decimal)
	switch {
	case d.Exponent >= 0:
		if whole, err := d.Int64(); err == nil && math.MinInt <= whole && whole <= math.MaxInt {
			return int(whole)
		}
		whole, _ := new(big.Int).SetString(d.Text('f'), 10)
		return whole
	case d.approximate || d.NumDigits() <= floatDigits:
		if near, err := d.Float64(); err == nil && near != math.Trunc(near) {
			return near
		}
	}
	return json.Number(d.Text('f'))
}

// decimal reads a number. It is not ok for NaN, an infinity, or one outside the limits.
func (e *evaluation) decimal(number any) (*decimal, bool) {
	switch number := number.(type) {
	case int:
		d := new(decimal)
		d.SetInt64(int64(number))
		return d, true
	case json.Number:
		if full, known := e.approximations[number]; known {
			return full, true
		}
		return parseDecimal(string(number))
	case float64:
		if full, known := e.approximations[number]; known {
			return full, true
		}
		if full, known := e.approximations[-number]; known { // jq's own - and abs have changed its sign
			d := &decimal{approximate: true}
			d.Neg(&full.Decimal)
			return d, true
		}
		return parseDecimal(strconv.FormatFloat(number, 'e', -1, 64))
	case *big.Int:
		return parseDecimal(number.String())
	}
	return nil, false
}

// result returns d as a jq value, or an error. An approximate result is shown with a float's digits, and its
// other digits are kept for the rest of the evaluation.
func (e *evaluation) result(d *decimal) any {
	if d.approximate {
		var short apd.Decimal
		if _, _, err := decimals.WithPrecision(trustedDigits).Reduce(&short, &d.Decimal); err != nil {
			return errOutOfRange
		}
		if short.Reduce(&short); short.NumDigits() <= shortDigits {
			d = &decimal{Decimal: short}
		}
	}
	if !d.inRange() {
		return errOutOfRange
	}
	value := d.value()
	if d.approximate {
		if e.approximations == nil {
			e.approximations = map[any]*decimal{}
		}
		if e.approximations[value] == nil {
			e.meter.heldElsewhere += objectSize
		}
		e.approximations[value] = d
	}
	return value
}

// AmbiguousNumber reports whether text is a number such as 500.000, which is five hundred thousand in Vietnam and
// five hundred to a program. It returns a spelling for each reading that has only one: 500000 and 500.
// A fraction that needs its three decimals, such as 1.075, and one below 1, such as 0.100, are not ambiguous.
func AmbiguousNumber(text string) (thousands, decimal string, ambiguous bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if len(fraction) != 3 || fraction[2] != '0' {
		return "", "", false
	}
	digits := strings.TrimLeft(whole, "+-")
	if len(whole)-len(digits) > 1 || strings.Trim(digits, "0") == "" || strings.Trim(digits+fraction, "0123456789") != "" {
		return "", "", false
	}
	return whole + fraction, strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), "."), true
}
