package edit

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// Field names the field at a path of record without the positions in lists, as in line_items.sku.
func Field(record any, path []string) string {
	var names []string
	for _, name := range path {
		if _, isList := record.([]any); !isList {
			names = append(names, name)
		}
		record = child(record, name)
	}
	return strings.Join(names, ".")
}

// TextAt returns the text, the number or the null at a path, as a person would type it.
func TextAt(record any, path []string) (text string, isPlain bool) {
	record = valueAt(record, path)
	switch value := record.(type) {
	case nil:
		return "", true
	case string:
		return value, true
	case bool, map[string]any, []any, absent:
		return "", false
	}
	return encode(record), true
}

var number = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// Replace puts to in place of each value of a Field that is from as a whole, in place, and counts them.
// A number stays one if to reads as one.
func Replace(record any, field, from, to string) (replaced int) {
	var visit func(parent any, at string)
	visit = func(parent any, at string) {
		for name, inner := range fieldsUnder(parent, at) {
			value := child(parent, name)
			if text, isPlain := TextAt(value, nil); !isPlain {
				visit(value, inner)
			} else if inner == field && text == from {
				var next any = to
				if _, wasText := value.(string); !wasText && value != nil && number.MatchString(to) {
					next = json.Number(to)
				}
				set(parent, name, encode(next))
				replaced++
			}
		}
	}
	visit(record, "")
	return replaced
}

// fieldsUnder gives the Field of each child of the value at a Field, by the child's name or position.
func fieldsUnder(parent any, at string) map[string]string {
	fields := map[string]string{}
	switch parent := parent.(type) {
	case map[string]any:
		for name := range parent {
			fields[name] = strings.TrimPrefix(at+"."+name, ".")
		}
	case []any:
		for i := range parent {
			fields[strconv.Itoa(i)] = at
		}
	}
	return fields
}
