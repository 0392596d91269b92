package config

import (
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// A Catalog lists the integrations that a config may name.
type Catalog struct {
	Drivers   []Driver
	Platforms []*Platform
	// Connectors has a file NAME.yaml for each built-in connector.
	Connectors fs.FS
}

// Keys says which keys of one mapping a driver or a platform takes. A key that none of them lists is for all of them.
type Keys struct {
	Optional []string
	Required []string
	// Hints say what to write for a required key that is missing.
	Hints map[string]string
}

// Has reports whether key is listed, as optional or as required.
func (k Keys) Has(key string) bool {
	return slices.Contains(k.Optional, key) || slices.Contains(k.Required, key)
}

// kindKeys is the Keys of the driver or platform that is named kind.
type kindKeys struct {
	kind string
	Keys
}

// keyTable lists the Keys of every driver or of every platform, for the struct t. It is empty if t's keys depend on neither.
func (c Catalog) keyTable(t reflect.Type) (table []kindKeys) {
	for _, driver := range c.Drivers {
		switch spec := driver.Spec(); t {
		case reflect.TypeFor[Destination]():
			table = append(table, kindKeys{spec.Type, spec.Keys})
		case reflect.TypeFor[Step]():
			table = append(table, kindKeys{spec.Type, spec.StepKeys})
		}
	}
	for _, p := range c.Platforms {
		if t == reflect.TypeFor[Source]() {
			table = append(table, kindKeys{p.Name, p.Keys})
		} else if t == reflect.TypeFor[SourceAPI]() && p.Keys.Has("api") {
			table = append(table, kindKeys{p.Name, p.APIKeys})
		}
	}
	return table
}

// KindsOf splits the drivers or the platforms by whether they list a key of the struct t.
func (c Catalog) KindsOf(t reflect.Type, key string) (with, without []string) {
	for _, row := range c.keyTable(t) {
		if row.Has(key) {
			with = append(with, row.kind)
		} else {
			without = append(without, row.kind)
		}
	}
	return with, without
}

// checkKeys refuses the keys of target that are only for other kinds, and asks for those that kind requires.
// target points to a struct, which the messages call subject.
func (l *loader) checkKeys(target any, kind, subject string) {
	catalog, t := l.config.catalog, reflect.TypeOf(target).Elem()
	table := catalog.keyTable(t)
	own := table[slices.IndexFunc(table, func(row kindKeys) bool { return row.kind == kind })]
	hint := "remove it"
	if keys := slices.DeleteFunc(catalog.keysOf(t), func(key string) bool { return !own.Has(key) }); len(keys) > 0 {
		hint += "; its own keys are " + strings.Join(keys, ", ")
	}
	values := valuesByKey(target)
	if d, ok := target.(*Destination); ok && d.Options != nil {
		maps.Copy(values, valuesByKey(d.Options))
	}
	for _, key := range catalog.keysOf(t) {
		unwanted := fmt.Sprintf("%s takes no `%s`", subject, key)
		switch value, decoded := values[key]; {
		case !slices.ContainsFunc(table, func(row kindKeys) bool { return row.Has(key) }): // it is for every kind
		case !decoded: // it is among another driver's options
			if e, written := l.Places[target].Value.Find(key); written {
				l.Problems.Add(e.Position, unwanted, hint)
			}
		case !own.Has(key) && l.Written(value.Addr().Interface()):
			l.Refuse(value.Addr().Interface(), unwanted, hint)
		case slices.Contains(own.Required, key) && value.IsZero():
			l.Refuse(value.Addr().Interface(), fmt.Sprintf("%s needs `%s`", subject, key), own.Hints[key])
		}
	}
}

func valuesByKey(pointer any) map[string]reflect.Value {
	values := map[string]reflect.Value{}
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		values[decode.KeyOf(field)] = value
	}
	return values
}

// Fields lists the fields that have a key in the mapping of the struct t. A Destination's include every driver's options,
// a Connector's those of a destination, and an Operation's those of a step.
func (c Catalog) Fields(t reflect.Type) []reflect.StructField {
	fields := slices.Collect(t.Fields())
	switch t {
	case reflect.TypeFor[Connector]():
		fields = append(fields, fieldsNamed(reflect.TypeFor[Destination](), c.connectorDestinationKeys())...)
	case reflect.TypeFor[Operation]():
		fields = append(fields, fieldsNamed(reflect.TypeFor[Step](), c.operationCallKeys())...)
	}
	for _, driver := range c.Drivers {
		if newOptions := driver.Spec().NewOptions; newOptions != nil && t == reflect.TypeFor[Destination]() {
			fields = slices.AppendSeq(fields, reflect.TypeOf(newOptions()).Elem().Fields())
		}
	}
	return slices.DeleteFunc(fields, func(field reflect.StructField) bool { return decode.KeyOf(field) == "" })
}

func fieldsNamed(t reflect.Type, keys []string) []reflect.StructField {
	return slices.DeleteFunc(slices.Collect(t.Fields()), func(field reflect.StructField) bool { return !slices.Contains(keys, decode.KeyOf(field)) })
}

// connectorDriver is the driver that connectors are written over, or nil.
func (c Catalog) connectorDriver() Driver {
	if i := slices.IndexFunc(c.Drivers, func(d Driver) bool { return d.Spec().StepKeys.Has("do") }); i >= 0 {
		return c.Drivers[i]
	}
	return nil
}

// connectorDestinationKeys lists the keys of a destination that a connector may have.
func (c Catalog) connectorDestinationKeys() []string {
	t, driver := reflect.TypeFor[Destination](), c.connectorDriver()
	return slices.DeleteFunc(c.keysOf(t), func(key string) bool {
		with, _ := c.KindsOf(t, key)
		return key == "type" || driver == nil || len(with) > 0 && !driver.Spec().Keys.Has(key)
	})
}

// operationCallKeys lists the keys of a step that an operation may have.
func (c Catalog) operationCallKeys() []string {
	driver := c.connectorDriver()
	if driver == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(driver.Spec().StepKeys.Optional, operationKeys), func(key string) bool { return key == "do" || key == "with" })
}

func (c Catalog) keysOf(t reflect.Type) (keys []string) {
	for _, field := range c.Fields(t) {
		if key := decode.KeyOf(field); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}
