package schema

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/motlan/motlan/internal/config"
)

// addConnectors completes the schema with what connectors add to destinations and steps.
func addConnectors(root *jsonschema.Schema, c config.Catalog, connectors []*config.Connector) {
	root.Definitions = map[string]*jsonschema.Schema{
		"input": {AnyOf: []*jsonschema.Schema{structSchema(c, reflect.TypeFor[config.Input](), false), ofType("string")}},
	}
	addSettings(root.Properties["channels"].AdditionalProperties, c, connectors)
	addSettings(root.Properties["shops"].AdditionalProperties.Properties["destinations"].AdditionalProperties, c, connectors)
	addOperations(root.Properties["flows"].AdditionalProperties.Properties["steps"].Items, connectors)
}

func addSettings(destination *jsonschema.Schema, c config.Catalog, connectors []*config.Connector) {
	types, abouts := c.DriverTypes(), map[string][]string{"token_url": {"For a connector: its login's address, or only the origin."}}
	for _, connector := range connectors {
		types = append(types, connector.Name)
		for name, setting := range connector.Settings {
			abouts[name] = append(abouts[name], strings.TrimSuffix("For "+connector.Name+": "+setting.About, ": ")+".")
		}
	}
	destination.Properties["type"].AnyOf[0] = enum(types...)
	for name, about := range abouts {
		property := ofType("string", "number", "null")
		if own := destination.Properties[name]; own != nil {
			property = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{own, property}}
			about = append([]string{own.Description}, about...)
		}
		property.Description, destination.Properties[name] = strings.Join(about, " "), property
	}
}

// addOperations describes `with` for each `do`. Only `check` knows which connector a step's `to` is.
func addOperations(step *jsonschema.Schema, connectors []*config.Connector) {
	forms := map[string][]*jsonschema.Schema{}
	for _, connector := range connectors {
		for name, o := range connector.Operations {
			forms[name] = append(forms[name], inputsSchema(o.Inputs, o.Open))
		}
	}
	names := slices.Sorted(maps.Keys(forms))
	for _, name := range names {
		step.AllOf = append(step.AllOf, &jsonschema.Schema{
			If:   &jsonschema.Schema{Required: []string{"do"}, Properties: map[string]*jsonschema.Schema{"do": enum(name)}},
			Then: &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"with": {AnyOf: append(forms[name], ofType("string"))}}},
		})
	}
	do := orVariable(enum(names...))
	do.Description, step.Properties["do"] = step.Properties["do"].Description, do
}

// inputsSchema names the inputs. Each is jq, so its type is only described.
func inputsSchema(inputs config.Inputs, open bool) *jsonschema.Schema {
	s := &jsonschema.Schema{Types: []string{"object"}, Properties: map[string]*jsonschema.Schema{}}
	if !open {
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	for _, name := range inputs.Names() {
		input := inputs[name]
		s.Properties[name] = &jsonschema.Schema{Description: cmp.Or(input.About, name) + " (" + input.Type.String() + ")"}
		if input.Required() {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
