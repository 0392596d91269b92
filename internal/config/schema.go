package config

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// A schema is the part of JSON Schema that describes motlan.yaml.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	// Others is false, or the schema of a mapping's values.
	Others any `json:"additionalProperties,omitempty"`
}

// Schema describes motlan.yaml to editors. It knows keys, shapes and choices; the rest is for Load.
func Schema(c Catalog) []byte {
	root := c.schemaOf(reflect.TypeFor[Config](), false)
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "motlan.yaml"
	root.Required = nil // an included file has no `version`
	root.Properties["templates"].Others = &schema{Ref: "#/properties/shops/additionalProperties"}
	data, _ := json.MarshalIndent(root, "", "  ") // it holds nothing that could fail
	return append(data, '\n')
}

func ofType(names ...string) *schema { return &schema{Type: names} }

// orVariable lets ${NAME} stand for a value.
func orVariable(choices ...*schema) *schema {
	return &schema{AnyOf: append(choices, &schema{Type: []string{"string"}, Pattern: `\$\{`})}
}

// schemaOf describes a type. In a partial one, which a template may complete, any key may be absent or null.
func (c Catalog) schemaOf(t reflect.Type, partial bool) *schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return c.schemaOf(t.Elem(), partial)
	case t == reflect.TypeFor[JSON](), t == reflect.TypeFor[expr.Body]():
		return &schema{}
	case t == reflect.TypeFor[Breaker]():
		return &schema{AnyOf: []*schema{c.structSchema(t, partial), {Enum: []string{"off", "no"}}, orVariable(ofType("boolean"))}}
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return ofType("string", "number", "boolean") // text keeps its spelling, whatever YAML takes it for
	}
	switch t.Kind() {
	case reflect.Struct:
		return c.structSchema(t, partial || t == reflect.TypeFor[Shop]())
	case reflect.Map:
		return &schema{Type: []string{"object", "null"}, Others: c.schemaOf(t.Elem(), partial).nullIf(partial)}
	case reflect.Slice:
		return &schema{Type: []string{"array", "null"}, Items: c.schemaOf(t.Elem(), false)}
	case reflect.Bool:
		return orVariable(ofType("boolean"), &schema{Enum: sortedKeys(decode.Switches)})
	case reflect.Int:
		return orVariable(ofType("integer"))
	}
	return orVariable(ofType("number"))
}

func (c Catalog) structSchema(t reflect.Type, partial bool) *schema {
	s := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Others: false}
	for field := range t.Fields() {
		key := decode.KeyOf(field)
		if key == "" {
			continue
		}
		property := c.schemaOf(field.Type, partial)
		if choices := c.choicesOf(t, field); choices != nil {
			property = orVariable(&schema{Enum: choices})
		}
		property.Description = field.Tag.Get("doc") + c.keyTable(t).note(key)
		if fallback := field.Tag.Get("default"); json.Valid([]byte(fallback)) {
			property.Default = json.RawMessage(fallback)
		} else if fallback != "" {
			property.Default = json.RawMessage(expr.Encode(fallback))
		}
		s.Properties[key] = property.nullIf(partial)
		if !partial && strings.HasPrefix(field.Tag.Get("validate"), "required") {
			s.Required = append(s.Required, key)
		}
	}
	return s
}

func (s *schema) nullIf(allowed bool) *schema {
	switch last := len(s.Type) - 1; {
	case !allowed:
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf, ofType("null"))
	case last >= 0 && s.Type[last] != "null":
		s.Type = append(s.Type, "null")
	}
	return s
}

func (c Catalog) choicesOf(t reflect.Type, field reflect.StructField) []string {
	switch _, choices, limited := strings.Cut(field.Tag.Get("validate"), "oneof="); {
	case limited:
		return strings.Fields(choices)
	case t == reflect.TypeFor[Source]() && field.Name == "Platform":
		return c.platformNames()
	case t == reflect.TypeFor[Destination]() && field.Name == "Type":
		return c.driverTypes(anyDriver)
	}
	return nil
}
