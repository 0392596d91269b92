package expr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-playground/validator/v10"
)

var validate = validator.New()

// Tags are validator tags, such as "required,gt=0", applied to users' JSON.
//
// To validator, gt=0 on text tests its length. Here no tag's meaning depends on whether a number came as text:
// a comparison reads "5" and 5 alike, and fails on text that is no number; len, min_len and max_len count characters.
type Tags struct {
	source   string
	optional bool
	all      [][]string // each needs one of its alternatives
}

// UnmarshalText checks that validator knows each tag.
func (t *Tags) UnmarshalText(text []byte) error {
	*t = Tags{source: string(text)}
	for tag := range strings.SplitSeq(t.source, ",") {
		if tag = strings.TrimSpace(tag); tag == "omitempty" {
			t.optional = true
			continue
		}
		alternatives := strings.Split(tag, "|")
		for _, alternative := range alternatives {
			if !wellFormed(alternative) {
				return fmt.Errorf("%q is not a validator tag for a single value", alternative)
			}
		}
		t.all = append(t.all, alternatives)
	}
	return nil
}

func (t *Tags) String() string { return t.source }

// List returns each tag, alternatives included.
func (t *Tags) List() []string { return slices.Concat(t.all...) }

// Allow reports whether value satisfies every tag.
func (t *Tags) Allow(value any) bool {
	if t.optional && (value == nil || value == "") {
		return true
	}
	for _, alternatives := range t.all {
		if !slices.ContainsFunc(alternatives, func(tag string) bool { return satisfies(value, tag) }) {
			return false
		}
	}
	return true
}

func wellFormed(tag string) bool {
	name, limit, _ := strings.Cut(tag, "=")
	if _, numeric := parseNumber(limit); !numeric && (name == "gt" || name == "gte" || name == "lt" || name == "lte") {
		return false
	}
	_, fitsText := apply("a", tag)
	_, fitsNumber := apply(1.0, tag)
	return tag != "" && (fitsText || fitsNumber)
}

func satisfies(value any, tag string) bool {
	name, limit, _ := strings.Cut(tag, "=")
	switch value.(type) {
	case nil:
		return name == "ne"
	case []any, map[string]any:
		ok, _ := apply(value, tag)
		return ok
	}
	text := Text(value)
	number, isNumber := parseNumber(text)
	if _, isText := value.(string); isText {
		_, _, ambiguous := AmbiguousNumber(text)
		isNumber = isNumber && !ambiguous
	}
	_, limitIsNumber := parseNumber(limit)
	var subject any = text
	switch name {
	case "required":
		return text != "" && !strings.EqualFold(text, "false")
	case "gt", "gte", "lt", "lte":
		if !isNumber {
			return false
		}
		subject = number
	case "eq", "ne":
		if isNumber && limitIsNumber {
			subject = number
		}
	}
	ok, _ := apply(subject, tag)
	return ok
}

func parseNumber(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && strings.Trim(text, "0123456789+-.eE") == "" // not Inf, NaN or hex
}

// lengthTags translates Motlan's tags for validator, whose min and max measure any text that they are given.
var lengthTags = strings.NewReplacer("min_len=", "min=", "max_len=", "max=")

// apply turns validator's panic, its way of saying that a tag does not fit a type, into fits = false.
func apply(value any, tag string) (ok, fits bool) {
	defer func() { fits = recover() == nil }()
	return validate.Var(value, lengthTags.Replace(tag)) == nil, true
}
