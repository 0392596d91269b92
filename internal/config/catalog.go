package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// A Catalog lists the integrations that a config may name.
type Catalog struct {
	Drivers   []Driver
	Platforms []*Platform
}

// Keys says which keys of one mapping a driver or a platform takes. A key that none of them lists is for all of them.
type Keys struct {
	Optional []string
	Required []string
}

// Has reports whether key is listed, as optional or as required.
func (k Keys) Has(key string) bool {
	return slices.Contains(k.Optional, key) || slices.Contains(k.Required, key)
}

// A keyTable holds the Keys of every driver or of every platform, for one mapping.
type keyTable []kindKeys

// kindKeys is the Keys of the driver or platform that is named kind.
type kindKeys struct {
	kind string
	Keys
}

// keyTable is empty for a struct whose keys depend on no driver or platform.
func (c Catalog) keyTable(t reflect.Type) (table keyTable) {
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
	v := reflect.ValueOf(target).Elem()
	table := l.config.catalog.keyTable(v.Type())
	own := table[slices.IndexFunc(table, func(row kindKeys) bool { return row.kind == kind })]
	hint := "remove it"
	if keys := slices.DeleteFunc(decode.KeysOf(v.Type()), func(key string) bool { return !own.Has(key) }); len(keys) > 0 {
		hint += "; its own keys are " + strings.Join(keys, ", ")
	}
	for field, value := range v.Fields() {
		key := decode.KeyOf(field)
		if !slices.ContainsFunc(table, func(row kindKeys) bool { return row.Has(key) }) {
			continue
		}
		if address := value.Addr().Interface(); l.Written(address) && !own.Has(key) {
			l.Refuse(address, fmt.Sprintf("%s takes no `%s`", subject, key), hint)
		} else if value.IsZero() && slices.Contains(own.Required, key) {
			l.Refuse(address, fmt.Sprintf("%s needs `%s`", subject, key), "")
		}
	}
}
