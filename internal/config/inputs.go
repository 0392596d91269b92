package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Inputs are an operation's, or the fields of one, by name.
type Inputs map[string]*Input

// Names lists the inputs, the required ones first.
func (inputs Inputs) Names() []string {
	required := slices.DeleteFunc(sortedKeys(inputs), func(name string) bool { return !inputs[name].Required() })
	return append(required, slices.DeleteFunc(sortedKeys(inputs), func(name string) bool { return inputs[name].Required() })...)
}

// An Input is one value of a step's `with`.
type Input struct {
	Type     Types      `yaml:"type" validate:"required" doc:"text, number, integer, boolean, list or object; or several, such as text or list."`
	About    string     `yaml:"about" doc:"What it is, for motlan connectors."`
	Optional bool       `yaml:"optional" doc:"It may be left out, or be null."`
	Default  *expr.Expr `yaml:"default" doc:"jq: its value if it is left out, such as $key."`
	Fields   Inputs     `yaml:"fields" doc:"Those of an object, or of each object in a list. Others are passed on."`
}

// Short implements decode.Shorthand: `order: text`.
func (i *Input) Short() any { return &i.Type }

// Required reports whether a step must give the input.
func (i *Input) Required() bool { return !i.Optional && i.Default == nil }

// Types are those that an input may have.
type Types struct{ names []string }

var inputTypes = []string{typeText, typeNumber, typeInteger, typeBoolean, typeList, typeObject}

// UnmarshalText reads types with "or" between them.
func (t *Types) UnmarshalText(text []byte) error {
	t.names = strings.Split(string(text), " or ")
	for _, name := range t.names {
		if !slices.Contains(inputTypes, name) {
			return decode.Invalid(decode.Say("connector.no_type"), decode.Suggest(name, inputTypes))
		}
	}
	return nil
}

func (t Types) String() string { return strings.Join(t.names, " or ") }

var (
	numberText   = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	zeroFraction = regexp.MustCompile(`\.0+$`)
)

// convert gives a value as one of the types. Platforms differ in whether they quote ids and money, so a number passes
// as text, and text that is plainly a number as that number.
func (t Types) convert(value any) (_ any, ok bool) {
	own := typeOf(value)
	if slices.Contains(t.names, own) {
		return value, true
	}
	text := expr.Text(value)
	_, _, ambiguous := expr.AmbiguousNumber(text)
	numeric := own == typeNumber || own == typeText && numberText.MatchString(text) && !ambiguous
	switch whole := zeroFraction.ReplaceAllString(text, ""); {
	case numeric && slices.Contains(t.names, typeNumber):
		return json.Number(text), true
	case numeric && slices.Contains(t.names, typeInteger) && wholeNumber.MatchString(strings.TrimPrefix(whole, "-")):
		return json.Number(whole), true
	}
	return text, own == typeNumber && slices.Contains(t.names, typeText)
}

func typeOf(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case string:
		return typeText
	case bool:
		return typeBoolean
	case []any:
		return typeList
	case map[string]any:
		return typeObject
	}
	return typeNumber
}

// Bind evaluates a step's `with`, and returns what the operation reads as $with. An error names the input, and quotes no value.
func (o *Operation) Bind(with *expr.Body, scope expr.Scope) (any, error) {
	var value any = map[string]any{}
	if with != nil {
		var err error
		if value, err = with.Eval(scope.Record, scope); err != nil {
			return nil, err
		}
	}
	given, isObject := value.(map[string]any)
	if !isObject {
		return nil, wrongType("with", typeObject, typeOf(value))
	}
	for _, name := range sortedKeys(given) {
		if o.Inputs[name] == nil && !o.Open {
			return nil, phrase.New("connector.input_unknown", "Operation", o.Name, "Name", decode.Quote(name))
		}
	}
	return o.Inputs.bind("", given, scope)
}

func wrongType(name, wanted, got string) phrase.Phrase {
	return phrase.New("connector.input_type", "Name", name, "Wanted", wanted, "Got", got)
}

func (inputs Inputs) bind(prefix string, given map[string]any, scope expr.Scope) (_ map[string]any, err error) {
	bound := maps.Clone(given)
	for _, name := range sortedKeys(inputs) {
		input, value := inputs[name], given[name]
		if value == nil && input.Default != nil {
			if value, err = input.Default.OneToSend(nil, scope); err != nil {
				return nil, err
			}
		}
		if delete(bound, name); value == nil && input.Optional {
			continue
		} else if value == nil {
			return nil, phrase.New("connector.input_null", "Name", prefix+name)
		}
		if bound[name], err = input.bind(prefix+name, value, scope); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (i *Input) bind(name string, given any, scope expr.Scope) (_ any, err error) {
	value, ok := i.Type.convert(given)
	if !ok {
		return nil, wrongType(name, i.Type.String(), typeOf(given))
	}
	if object, isObject := value.(map[string]any); isObject {
		return i.Fields.bind(name+".", object, scope)
	}
	items, isList := value.([]any)
	if !isList || i.Fields == nil {
		return value, nil
	}
	bound := make([]any, len(items))
	for n, item := range items {
		if bound[n], err = i.item().bind(fmt.Sprintf("%s[%d]", name, n), item, scope); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// item describes each item of a list that has Fields.
func (i *Input) item() *Input { return &Input{Type: Types{[]string{typeObject}}, Fields: i.Fields} }

// inputsAt lists the expressions that may give the part of $with under a path. A list is passed through to its items.
// exact is false if one of them gives more than that part, and may not even give that.
func (s *Step) inputsAt(path []string) (all []*expr.Expr, exact bool) {
	return (&Input{Fields: s.Operation.Inputs}).sources(s.With, path)
}

// sources is inputsAt for one input, which may be unlisted, and for what is given for it, which may be nothing.
func (i *Input) sources(given *expr.Body, path []string) (all []*expr.Expr, exact bool) {
	exact = true
	add := func(more []*expr.Expr, moreExact bool) { all, exact = append(all, more...), exact && moreExact }
	switch i = cmp.Or(i, &Input{}); {
	case given == nil && i.Default != nil:
		return []*expr.Expr{i.Default}, true
	case given == nil:
		given = &expr.Body{}
	case given.Leaf != nil && len(path) > 0:
		field, known := given.Leaf.Field(path[0])
		if field != nil {
			return i.Fields[path[0]].sources(&expr.Body{Leaf: field}, path[1:])
		} else if !known {
			add([]*expr.Expr{given.Leaf}, false)
		}
	case given.Leaf != nil:
		all = append(all, given.Leaf)
	case given.Items != nil:
		for _, item := range given.Items {
			add(i.item().sources(item, path))
		}
		return all, exact
	}
	if len(path) > 0 {
		add(i.Fields[path[0]].sources(given.Fields[path[0]], path[1:]))
		return all, exact
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(append(sortedKeys(i.Fields), sortedKeys(given.Fields)...)))) {
		add(i.Fields[name].sources(given.Fields[name], nil))
	}
	return all, exact
}

// throughInputs replaces each read of $with by what the step's `with` reads for it.
func (s *Step) throughInputs(reads []expr.Read) (through []expr.Read) {
	for _, read := range reads {
		if read.From != "$with" || s.Operation == nil {
			through = append(through, read)
			continue
		}
		leaves, _ := s.inputsAt(read.Path)
		for _, leaf := range leaves {
			for _, inner := range leaf.Reads() {
				inner.Intact = inner.Intact && read.Intact
				through = append(through, inner)
			}
		}
	}
	return through
}
