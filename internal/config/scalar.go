package config

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const maxValueSize = 64 << 10

func (l *loader) fillScalar(e entry, v reflect.Value, rules string) bool {
	switch target := v.Addr().Interface().(type) {
	case *expr.Expr:
		return l.fillExpr(e, target)
	case *Secret:
		return l.fillSecret(e, target) && l.satisfies(e, v, rules)
	}
	text, ok := l.text(e)
	if !ok {
		return false
	}
	if err := setText(v, spelledAsIn(rules, text)); err != nil {
		l.rejectValue(e, err, syntaxHints[v.Type()])
		return false
	}
	return l.satisfies(e, v, rules)
}

var syntaxHints = map[reflect.Type]string{
	reflect.TypeFor[expr.Template](): `this is text with jq in each \( ), such as 'Order \(.name)'`,
	reflect.TypeFor[expr.Tags]():     `write validator tags with commas between them, such as "required,gt=0"`,
	reflect.TypeFor[Cost]():          "write a number, or jq over the reply, such as .usage.total_tokens * 0.05",
}

// text returns a single value with its variables expanded.
func (l *loader) text(e entry) (string, bool) {
	n := e.value
	switch {
	case n.isNull():
		l.problems.add(e.position, fmt.Sprintf("`%s` has no value", e.key),
			"give it one or remove it; a value that begins with # or & needs quotes")
	case !l.expect(e, scalar, "put single quotes around a value that begins with [ or {, or holds a colon and a space"):
	case len(n.text) > maxValueSize:
		l.problems.add(e.position, fmt.Sprintf("`%s` is longer than 64 KiB", e.key), "check for a missing closing quote")
	case !n.quoted && strings.IndexAny(n.text, curlyQuotes) == 0:
		l.problems.add(e.position, fmt.Sprintf("`%s` is in curly quotes", e.key), curlyHint)
	default:
		return l.expand(e)
	}
	return "", false
}

func (l *loader) fillSecret(e entry, secret *Secret) bool {
	text, ok := l.text(e)
	*secret = Secret(text)
	switch {
	case !ok:
	case strings.TrimSpace(text) == "":
		l.problems.add(e.position, fmt.Sprintf("`%s` is empty%s", e.key, l.origins(e.value)), "give it its value")
	case strings.TrimSpace(text) != text || strings.ContainsAny(text, "\r\n"):
		l.problems.add(e.position,
			fmt.Sprintf("`%s` has a line break, or a space at one end%s", e.key, l.origins(e.value)),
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
		truth, known := truths[strings.ToLower(text)]
		if !known {
			return mistake{"is neither true nor false", ""}
		}
		v.SetBool(truth)
	case reflect.Int:
		number, err := strconv.Atoi(text)
		if err != nil {
			return mistake{"is not a whole number", "write digits only, such as 5000"}
		}
		v.SetInt(int64(number))
	case reflect.Float64:
		number, err := parseAmount(text)
		v.SetFloat(number)
		return err
	default:
		v.SetString(text)
	}
	return nil
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// rejectValue reports why a value cannot be read. A library's own words may quote the value,
// so they are left out when part of it came from a variable.
func (l *loader) rejectValue(e entry, err error, hint string) {
	if refusal, refused := errors.AsType[expr.Refusal](err); refused { // it quotes only a number or a field's name
		err = mistake{refusal.Problem.In(l.language), refusal.Hint.In(l.language)}
	}
	if !errors.As(err, new(mistake)) {
		cause := "cannot be read"
		if !reference.MatchString(e.value.text) {
			cause += ": " + phrase.Of(err).In(l.language)
		}
		err = mistake{cause, hint}
	}
	if credentialName.MatchString(e.key) && e.key != "key" {
		l.reject(e.position, quote(e.key), err)
		return
	}
	l.reject(e.position, e.key+": "+e.value.quote(), err)
}

func (l *loader) reject(at position, subject string, err error) {
	var m mistake
	errors.As(err, &m)
	l.problems.add(at, subject+" "+err.Error(), m.hint)
}
