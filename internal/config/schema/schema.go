// Package schema describes motlan.yaml to editors, as a JSON Schema.
package schema

import (
	"encoding"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/expr"
)

// JSON returns the schema for configs that use these connectors. It knows keys, shapes and choices; the rest is for config.Load.
func JSON(c config.Catalog, connectors ...*config.Connector) []byte {
	root := schemaOf(c, reflect.TypeFor[config.Config](), false)
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "motlan.yaml"
	root.Required = nil // an included file has no `version`
	root.Properties["templates"].AdditionalProperties = &jsonschema.Schema{Ref: "#/properties/shops/additionalProperties"}
	addConnectors(root, c, connectors)
	data, _ := json.MarshalIndent(root, "", "  ") // it holds nothing that could fail
	return append(data, '\n')
}

func ofType(names ...string) *jsonschema.Schema { return &jsonschema.Schema{Types: names} }

func enum(choices ...string) *jsonschema.Schema {
	s := new(jsonschema.Schema)
	for _, choice := range choices {
		s.Enum = append(s.Enum, choice)
	}
	return s
}

// orVariable lets ${NAME} stand for a value.
func orVariable(choices ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: append(choices, &jsonschema.Schema{Types: []string{"string"}, Pattern: `\$\{`})}
}

// schemaOf describes a type. In a partial one, which a template may complete, any key may be absent or null.
func schemaOf(c config.Catalog, t reflect.Type, partial bool) *jsonschema.Schema {
	switch {
	case t.Kind() == reflect.Pointer:
		return schemaOf(c, t.Elem(), partial)
	case t == reflect.TypeFor[config.JSON](), t == reflect.TypeFor[expr.Body]():
		return &jsonschema.Schema{}
	case t == reflect.TypeFor[config.Breaker]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{structSchema(c, t, partial), enum("off", "no"), orVariable(ofType("boolean"))}}
	case t == reflect.TypeFor[config.Wait](), t == reflect.TypeFor[config.Column](), t == reflect.TypeFor[config.Setting]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{structSchema(c, t, partial), ofType("string")}}
	case t == reflect.TypeFor[config.Inputs]():
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: &jsonschema.Schema{Ref: "#/definitions/input"}}
	case t == reflect.TypeFor[config.Correction]():
		call := structSchema(c, reflect.TypeFor[config.Step](), partial, config.CallKeys...)
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{call, enum(config.Ignore)}}
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return ofType("string", "number", "boolean") // text keeps its spelling, whatever YAML takes it for
	}
	switch t.Kind() {
	case reflect.Struct:
		return structSchema(c, t, partial || t == reflect.TypeFor[config.Shop]())
	case reflect.Map:
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: nullIf(partial, schemaOf(c, t.Elem(), partial))}
	case reflect.Slice:
		return &jsonschema.Schema{Types: []string{"array", "null"}, Items: schemaOf(c, t.Elem(), false)}
	case reflect.Bool:
		return orVariable(ofType("boolean"), enum(slices.Sorted(maps.Keys(decode.Switches))...))
	case reflect.Int:
		return orVariable(ofType("integer"))
	}
	return orVariable(ofType("number"))
}

// structSchema describes a struct's keys, or only those that are given.
func structSchema(c config.Catalog, t reflect.Type, partial bool, only ...string) *jsonschema.Schema {
	s := &jsonschema.Schema{
		Types: []string{"object"}, Properties: map[string]*jsonschema.Schema{},
		AdditionalProperties: &jsonschema.Schema{Not: &jsonschema.Schema{}}, // written as false
	}
	for _, field := range c.Fields(t) {
		key := decode.KeyOf(field)
		if only != nil && !slices.Contains(only, key) {
			continue
		}
		property := schemaOf(c, field.Type, partial)
		if choices := choicesOf(c, t, field); choices != nil {
			property = orVariable(enum(choices...))
		}
		property.Description = field.Tag.Get("doc") + kindsNote(c.KindsOf(t, key))
		if fallback := field.Tag.Get("default"); json.Valid([]byte(fallback)) {
			property.Default = json.RawMessage(fallback)
		} else if fallback != "" {
			property.Default = json.RawMessage(expr.Encode(fallback))
		}
		s.Properties[key] = nullIf(partial, property)
		if !partial && strings.HasPrefix(field.Tag.Get("validate"), "required") {
			s.Required = append(s.Required, key)
		}
	}
	return s
}

func nullIf(allowed bool, s *jsonschema.Schema) *jsonschema.Schema {
	switch last := len(s.Types) - 1; {
	case !allowed:
	case s.AnyOf != nil:
		s.AnyOf = append(s.AnyOf, ofType("null"))
	case last >= 0 && s.Types[last] != "null":
		s.Types = append(s.Types, "null")
	}
	return s
}

func choicesOf(c config.Catalog, t reflect.Type, field reflect.StructField) []string {
	switch _, choices, limited := strings.Cut(field.Tag.Get("validate"), "oneof="); {
	case limited:
		return strings.Fields(choices)
	case t == reflect.TypeFor[config.Source]() && field.Name == "Platform":
		return c.PlatformNames()
	case t == reflect.TypeFor[config.Destination]() && field.Name == "Type":
		return c.DriverTypes()
	}
	return nil
}

// kindsNote ends a key's description with the shorter of the two lists.
func kindsNote(with, without []string) string {
	switch {
	case len(with) == 0, len(without) == 0:
		return ""
	case len(without) < len(with):
		return " Not for: " + strings.Join(without, ", ") + "."
	default:
		return " Only for: " + strings.Join(with, ", ") + "."
	}
}
