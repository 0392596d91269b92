package decode

import (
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

func (d *Decoder) fillExpr(e Entry, target *expr.Expr) bool {
	source, ok := "null", true
	if e.Value.Shape == Blank || !e.Value.isNull() {
		source, ok = d.text(e)
	}
	if !ok {
		return false
	}
	if _, boolean := booleans[source]; boolean {
		source = strings.ToLower(source)
	}
	err := target.UnmarshalText([]byte(source))
	if numberLikeText.MatchString(source) {
		err = ValueError{"would be worked out as a number", literalHint(e.Value.Text)}
	}
	if err != nil {
		d.rejectValue(e, err, jqHint(e.Value.Text))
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

func (d *Decoder) fillBody(e Entry, body *expr.Body) bool {
	ok := true
	child := func(e Entry) *expr.Body {
		b := new(expr.Body)
		ok = d.fillBody(e, b) && ok
		return b
	}
	switch n := e.Value; n.Shape {
	case Mapping:
		body.Fields = map[string]*expr.Body{}
		for _, field := range n.Entries {
			body.Fields[field.Key] = child(field)
		}
	case List:
		body.Items = []*expr.Body{}
		for _, item := range n.Items {
			body.Items = append(body.Items, child(Entry{item.Position, e.Key, item}))
		}
	default:
		return d.decode(e, reflect.ValueOf(&body.Leaf).Elem(), "")
	}
	return ok
}
