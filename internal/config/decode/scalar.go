package decode

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const maxValueSize = 64 << 10

var (
	decimal      = regexp.MustCompile(`^-?\d+(\.\d+)?([eE][-+]?\d+)?$`)
	dottedGroups = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
)

func (d *Decoder) fillScalar(e Entry, v reflect.Value, rules string) bool {
	switch target := v.Addr().Interface().(type) {
	case *expr.Expr:
		return d.fillExpr(e, target)
	case *Secret:
		return d.fillSecret(e, target) && d.satisfies(e, v, rules)
	}
	text, ok := d.text(e)
	if !ok {
		return false
	}
	if err := setText(v, matchCase(rules, text)); err != nil {
		d.rejectValue(e, err, syntaxHint(v))
		return false
	}
	return d.satisfies(e, v, rules)
}

// syntaxHint says how to write a value whose parser gave no hint of its own.
func syntaxHint(v reflect.Value) string {
	switch target := v.Addr().Interface().(type) {
	case *expr.Template:
		return `this is text with jq in each \( ), such as 'Order \(.name)'`
	case *expr.Tags:
		return `write validator tags with commas between them, such as "required,gt=0"`
	case interface{ SyntaxHint() string }:
		return target.SyntaxHint()
	}
	return ""
}

// text returns a single value with its variables expanded.
func (d *Decoder) text(e Entry) (string, bool) {
	n := e.Value
	switch {
	case n.isNull():
		d.Problems.Add(e.Position, fmt.Sprintf("`%s` has no value", e.Key),
			"give it one or remove it; a value that begins with # or & needs quotes")
	case !d.expect(e, Scalar, "put single quotes around a value that begins with [ or {, or holds a colon and a space"):
	case len(n.Text) > maxValueSize:
		d.Problems.Add(e.Position, fmt.Sprintf("`%s` is longer than 64 KiB", e.Key), "check for a missing closing quote")
	case !n.Quoted && strings.IndexAny(n.Text, curlyQuotes) == 0:
		d.Problems.Add(e.Position, fmt.Sprintf("`%s` is in curly quotes", e.Key), curlyHint)
	default:
		return d.expand(e)
	}
	return "", false
}

func (d *Decoder) fillSecret(e Entry, secret *Secret) bool {
	text, ok := d.text(e)
	*secret = Secret(text)
	switch {
	case !ok:
	case strings.TrimSpace(text) == "":
		d.Problems.Add(e.Position, fmt.Sprintf("`%s` is empty%s", e.Key, d.origins(e.Value)), "give it its value")
	case strings.TrimSpace(text) != text || strings.ContainsAny(text, "\r\n"):
		d.Problems.Add(e.Position,
			fmt.Sprintf("`%s` has a line break, or a space at one end%s", e.Key, d.origins(e.Value)),
			"it was probably copied along with the value, or a variable is empty")
	default:
		return true
	}
	return false
}

func setText(v reflect.Value, text string) error {
	if target, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return target.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.Bool:
		truth, known := Switches[strings.ToLower(text)]
		if !known {
			return ValueError{"is neither true nor false", ""}
		}
		v.SetBool(truth)
	case reflect.Int:
		number, err := strconv.Atoi(text)
		if err != nil {
			return ValueError{"is not a whole number", "write digits only, such as 5000"}
		}
		v.SetInt(int64(number))
	case reflect.Float64:
		number, err := ParseNumber(text)
		v.SetFloat(number)
		return err
	default:
		v.SetString(text)
	}
	return nil
}

// Switches has the words that a true-or-false key takes.
var Switches = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// rejectValue reports why a value cannot be read. A library's message may quote the value,
// so it is left out when part of it came from a variable.
func (d *Decoder) rejectValue(e Entry, err error, hint string) {
	if refusal, refused := errors.AsType[expr.Refusal](err); refused { // it quotes only a number or a field's name
		err = ValueError{refusal.Problem.In(language()), refusal.Hint.In(language())}
	}
	if !errors.As(err, new(ValueError)) {
		cause := "cannot be read"
		if !e.Value.HasVariable() {
			cause += ": " + phrase.Of(err).In(language())
		}
		err = ValueError{cause, hint}
	}
	if IsCredentialName(e.Key) && e.Key != "key" {
		d.reject(e.Position, Quote(e.Key), err)
		return
	}
	d.reject(e.Position, e.Key+": "+e.Value.Quote(), err)
}

func (d *Decoder) reject(at Position, subject string, err error) {
	var m ValueError
	errors.As(err, &m)
	d.Problems.Add(at, subject+" "+err.Error(), m.Hint)
}

// ParseNumber refuses 500.000, which is half a million in Vietnam and five hundred to YAML.
func ParseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case dottedGroups.MatchString(text):
		return 0, ValueError{"is ambiguous: the dot may mark thousands or decimals",
			"write thousands with no separator (500000), and decimals with other than three digits (1.5, 1.1250)"}
	case err != nil || !decimal.MatchString(text):
		return 0, ValueError{"is not a number", "write it with no separator between thousands, such as 500000 or 1.5"}
	}
	return number, nil
}

// IsDecimal reports whether text is digits with at most a sign, a fraction and an exponent.
func IsDecimal(text string) bool { return decimal.MatchString(text) }

// IsOff reports whether text is one of the words that turn a setting off.
func IsOff(text string) bool {
	on, known := Switches[strings.ToLower(strings.Join(strings.Fields(text), ""))]
	return known && !on
}

// off accepts only the word that stands in place of a Disabler's mapping.
type off struct{}

func (*off) UnmarshalText(text []byte) error {
	if !IsOff(string(text)) {
		return ValueError{"is neither `off` nor a mapping", "leave it out to keep it on"}
	}
	return nil
}
