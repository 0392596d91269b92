package httpapi

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// A field is one name and value of a form or a query.
type field struct {
	name  string
	value any
}

// fieldsOf evaluates a `form` or a `query`, in the order of its names. A list repeats its name. Under a name that
// ends in [], objects are spelled as PHP and Rails read them: lines[0][sku].
func (r *Call) fieldsOf(body *expr.Body) (fields []field, _ error) {
	value, err := body.Eval(r.scope.Record, r.scope)
	if err != nil {
		return nil, err
	}
	object, isObject := value.(map[string]any)
	if !isObject {
		return nil, phrase.New("request.not_fields")
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		items := destination.AsList(object[name])
		if stem, bracketed := strings.CutSuffix(name, "[]"); bracketed && slices.ContainsFunc(items, isNested) {
			if fields, err = appendNested(fields, stem, items); err != nil {
				return nil, err
			}
			continue
		}
		for _, item := range items {
			fields = append(fields, field{name, item})
		}
	}
	return fields, nil
}

func appendNested(fields []field, name string, value any) (_ []field, err error) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if fields, err = appendNested(fields, name+"["+strconv.Itoa(i)+"]", item); err != nil {
				return nil, err
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if key == "" || strings.ContainsAny(key, "[]") {
				return nil, phrase.New("request.bracket_in_name")
			}
			if fields, err = appendNested(fields, name+"["+key+"]", value[key]); err != nil {
				return nil, err
			}
		}
	default:
		fields = append(fields, field{name, value})
	}
	return fields, nil
}

func isNested(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return true
	}
	return false
}

// encodeFields keeps the fields' order, where url.Values would put lines[10] before lines[2].
func encodeFields(fields []field, escape func(string) string) string {
	pairs := make([]string, len(fields))
	for i, f := range fields {
		pairs[i] = escape(f.name) + "=" + escape(expr.Text(f.value))
	}
	return strings.Join(pairs, "&")
}
