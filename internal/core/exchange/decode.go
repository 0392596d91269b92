package exchange

import (
	"net/url"
	"strings"

	"github.com/motlan/motlan/internal/expr"
)

// Decode reads a body that is a JSON object or list. Of one that was cut, it gives the values that are whole.
func Decode(text string) (_ any, isJSON bool) {
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return nil, false
	}
	value, err := expr.Decode([]byte(text))
	if err != nil {
		value, err = expr.Decode([]byte(closed(text)))
	}
	return value, err == nil
}

// closed ends JSON after its last whole value, and closes the brackets that are open there.
func closed(text string) string {
	var closers []byte
	end, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{':
			closers, end = append(closers, '}'), i+1
		case c == '[':
			closers, end = append(closers, ']'), i+1
		case (c == '}' || c == ']') && len(closers) > 0:
			if closers, end = closers[:len(closers)-1], i+1; len(closers) == 0 {
				return text // it was not cut
			}
		case c == ',':
			end = i
		}
	}
	whole := []byte(text[:end])
	for i := range closers {
		whole = append(whole, closers[len(closers)-1-i])
	}
	return string(whole)
}

// DecodePairs reads a query or a form as an object. A name that is repeated gives a list.
func DecodePairs(text string) map[string]any {
	pairs, _ := url.ParseQuery(text) // it gives the pairs that it could read
	fields := make(map[string]any, len(pairs))
	for name, values := range pairs {
		list := make([]any, len(values))
		for i, value := range values {
			list[i] = value
		}
		if fields[name] = list; len(list) == 1 {
			fields[name] = list[0]
		}
	}
	return fields
}
