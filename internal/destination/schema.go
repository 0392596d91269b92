package destination

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	keyword "github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// The validator works in exact fractions, which such an exponent would blow up.
var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

// schemaMiss says where value first misses the schema, without quoting it. It is empty if value fits.
func schemaMiss(schema *jsonschema.Schema, value any) string {
	if anywhere(value, isHuge) {
		return "it holds a number that is out of range"
	}
	var miss *jsonschema.ValidationError
	if !errors.As(schema.Validate(value), &miss) {
		return ""
	}
	for len(miss.Causes) > 0 {
		miss = miss.Causes[0]
	}
	place := "." + strings.Join(miss.InstanceLocation, ".")
	if required, ok := miss.ErrorKind.(*keyword.Required); ok {
		return fmt.Sprintf("`%s` lacks %s", place, strings.Join(required.Missing, ", "))
	}
	return fmt.Sprintf("`%s` fails `%s`", place, strings.Join(miss.ErrorKind.KeywordPath(), "."))
}

func isHuge(value any) bool {
	number, _ := value.(json.Number)
	return hugeExponent.MatchString(string(number))
}

// anywhere reports whether is holds for users' JSON or for any part of it.
func anywhere(value any, is func(any) bool) bool {
	parts, _ := value.([]any)
	if fields, ok := value.(map[string]any); ok {
		parts = slices.Collect(maps.Values(fields))
	}
	return is(value) || slices.ContainsFunc(parts, func(part any) bool { return anywhere(part, is) })
}
