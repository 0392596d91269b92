package config_test

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
)

func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/config.md")
	require.NoError(t, err)
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

// examples returns the manual's complete configs, and sets the variables that they use.
func examples(t *testing.T) (configs []string) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```yaml\n(version: .*?)```").FindAllStringSubmatch(manual(t), -1) {
		configs = append(configs, block[1])
		for _, variable := range regexp.MustCompile(`\$\{(\w+)`).FindAllStringSubmatch(block[1], -1) {
			t.Setenv(variable[1], "https://example.vn/value")
		}
	}
	require.NotEmpty(t, configs)
	return configs
}

func TestTheManualsExamplesLoad(t *testing.T) {
	var last *config.Config
	for _, example := range examples(t) {
		last = load(t, example)
	}
	require.Empty(t, last.Warnings, "the full example sets a good one")
}

func TestTheManualHasEveryKeyWithItsDefault(t *testing.T) {
	page := manual(t)
	var visit func(reflect.Type)
	seen := map[reflect.Type]bool{} // an input has inputs
	visit = func(typ reflect.Type) {
		if seen[typ] {
			return
		}
		seen[typ] = true
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			visit(typ.Elem())
		case reflect.Struct:
			for field := range typ.Fields() {
				key := field.Tag.Get("yaml")
				if key == "" || key == "-" {
					continue
				}
				row := "[`.]" + key + "[`.]"
				if fallback := field.Tag.Get("default"); fallback != "" {
					row += ".*`" + regexp.QuoteMeta(fallback) + "`"
				}
				require.True(t, regexp.MustCompile(row).MatchString(page), "docs/config.md lacks %s.%s", typ.Name(), key)
				visit(field.Type)
			}
		}
	}
	visit(reflect.TypeFor[config.Config]())
}
