package expr

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"
)

// Decode reads one JSON value as encoding/json would with UseNumber, in half the time: every number keeps its
// digits. Its errors quote none of the text. The decoder refuses nesting deeper than 10,000.
// A byte order mark is skipped, because JSON inside a text field does not pass through package transcode.
func Decode(data []byte) (any, error) {
	decoder := &reader{fields: make([]namedValue, 0, min(len(data)/16, 64))}
	decoder.Reset(bytes.NewBuffer(bytes.TrimPrefix(data, []byte("\ufeff"))),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := decoder.value()
	switch syntax, malformed := errors.AsType[*jsontext.SyntacticError](err); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("its JSON is cut short")
	case malformed:
		return nil, fmt.Errorf("it is not JSON (at byte %d)", syntax.ByteOffset+1)
	case err != nil:
		return nil, errors.New("it is empty")
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more text after its JSON")
	}
	return value, nil
}

// A reader builds the types that jq works on.
type reader struct {
	jsontext.Decoder
	// fields has those of the objects that are open, so that each map is made once, at its size.
	fields []namedValue
}

type namedValue struct {
	name  string
	value any
}

func (r *reader) value() (any, error) {
	token, err := r.ReadToken()
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		return r.list()
	case '{':
		return r.object()
	}
	return nil, err
}

func (r *reader) list() ([]any, error) {
	list := []any{}
	for r.PeekKind() != ']' {
		item, err := r.value()
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := r.ReadToken()
	return list, err
}

func (r *reader) object() (map[string]any, error) {
	first := len(r.fields)
	token, err := r.ReadToken()
	for ; token.Kind() == '"'; token, err = r.ReadToken() {
		field := namedValue{name: token.String()}
		if field.value, err = r.value(); err != nil {
			return nil, err
		}
		r.fields = append(r.fields, field)
	}
	object := make(map[string]any, len(r.fields)-first)
	for _, field := range r.fields[first:] {
		object[field.name] = field.value
	}
	r.fields = r.fields[:first]
	return object, err
}

// IsDecoded reports whether Decode would give the same value back from its encoding. A number that an expression has
// made would come back as another type.
func IsDecoded(value any) bool {
	switch value := value.(type) {
	case nil, bool, json.Number:
		return true
	case string:
		return utf8.ValidString(value)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !IsDecoded(item) })
	case map[string]any:
		for name, field := range value {
			if !utf8.ValidString(name) || !IsDecoded(field) {
				return false
			}
		}
		return true
	}
	return false
}

// Encode writes a value from Decode or from an expression as compact JSON with sorted keys,
// so that equal values give equal bytes.
func Encode(value any) string {
	data, _ := gojq.Marshal(value) // fails only on a writer's error
	return string(data)
}

// Text is a value as it reads in a sentence: a string bare, null as nothing, the rest as JSON.
func Text(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	}
	return Encode(value)
}
