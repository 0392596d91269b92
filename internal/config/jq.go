package config

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

var (
	// jq would drop the first character of 0123 or +8490, and work out 2027-02-05 as a subtraction.
	numberLikeText = regexp.MustCompile(`^(0\d+|\+\d+|\d+([-/]\d+){2,})$`)
	jsonNumber     = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	booleans       = map[string]bool{
		"true": true, "True": true, "TRUE": true, "false": false, "False": false, "FALSE": false,
	}
)

func (l *loader) fillExpr(e entry, target *expr.Expr) bool {
	source, ok := "null", true
	if e.value.shape == blank || !e.value.isNull() {
		source, ok = l.text(e)
	}
	if !ok {
		return false
	}
	if _, boolean := booleans[source]; boolean {
		source = strings.ToLower(source)
	}
	err := target.UnmarshalText([]byte(source))
	if numberLikeText.MatchString(source) {
		err = mistake{"would be worked out as a number", literalHint(e.value.text)}
	}
	if err != nil {
		l.rejectValue(e, err, jqHint(e.value.text))
	}
	return err == nil
}

func jqHint(written string) string {
	switch {
	case strings.ContainsAny(written, curlyQuotes):
		return "it has curly quotes: " + curlyHint
	case strings.Contains(written, "{{"):
		return "write jq with no {{ }} around it, such as .customer.name"
	case strings.Contains(written, `\(`):
		return `a hole is jq inside \( ); where the whole value is jq, text needs both quotes: '"Order \(.id)"'`
	case strings.Contains(written, "'"):
		return `text inside jq takes double quotes: .status == "paid"`
	case strings.HasPrefix(written, "$") && !strings.HasPrefix(written, "${"):
		return "the variables are " + strings.Join(expr.Variables, ", ")
	case strings.IndexAny(written, `.[{("`) == 0 || strings.ContainsAny(written, "|=\n"):
		return "this is jq, such as `.total > 0`; put single quotes around it if it holds any of : # , [ ] { }"
	}
	return literalHint(written)
}

func literalHint(text string) string {
	return `this is jq, where a field is .name and literal text needs both quotes: '"` + text + `"'`
}

func (l *loader) fillBody(e entry, body *expr.Body) bool {
	ok := true
	child := func(e entry) *expr.Body {
		b := new(expr.Body)
		ok = l.fillBody(e, b) && ok
		return b
	}
	switch n := e.value; n.shape {
	case mapping:
		body.Fields = map[string]*expr.Body{}
		for _, field := range n.entries {
			body.Fields[field.key] = child(field)
		}
	case list:
		body.Items = []*expr.Body{}
		for _, item := range n.items {
			body.Items = append(body.Items, child(entry{item.position, e.key, item}))
		}
	default:
		return l.decode(e, reflect.ValueOf(&body.Leaf).Elem(), "")
	}
	return ok
}

// JSON is a user's literal value, in the form that expr.Decode gives. Value is nil when absent.
type JSON struct{ Value any }

// literal reads a value as expr.Decode would. What is not spelled as JSON spells a number stays text,
// and so does whatever comes from a variable.
func (l *loader) literal(e entry) any {
	n := e.value
	truth, boolean := booleans[n.text]
	switch {
	case n.isNull():
		return nil
	case n.shape == mapping:
		object := make(map[string]any, len(n.entries))
		for _, field := range n.entries {
			object[field.key] = l.literal(field)
		}
		return object
	case n.shape == list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = l.literal(entry{item.position, e.key, item})
		}
		return items
	case !n.quoted && boolean:
		return truth
	case !n.quoted && jsonNumber.MatchString(n.text):
		return json.Number(n.text)
	}
	text, _ := l.text(e)
	return text
}
