package schema_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/config/schema"
	"github.com/motlan/motlan/internal/destination/connector"
	"github.com/motlan/motlan/internal/destination/connector/builtin"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
)

// editor returns what checks a config's text as an editor would.
func editor(t *testing.T) func(text string) error {
	document, err := expr.Decode(schema.JSON(configtest.Catalog, connector.All(nil)...))
	require.NoError(t, err)
	compiled, err := config.CompileSchema(document)
	require.NoError(t, err)
	return func(text string) error {
		data, err := yaml.YAMLToJSON([]byte(text))
		require.NoError(t, err, text)
		value, err := expr.Decode(data)
		require.NoError(t, err)
		return compiled.Validate(value)
	}
}

func starterText(t *testing.T, platform string) string {
	dir := t.TempDir()
	_, err := starter.Write(dir, platform)
	require.NoError(t, err)
	text, err := os.ReadFile(filepath.Join(dir, starter.ConfigFile))
	require.NoError(t, err)
	return string(text)
}

func TestTheSchemaTakesTheManualsAndTheStartersConfigs(t *testing.T) {
	validate := editor(t)
	manual, err := os.ReadFile("../../../docs/config.md")
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\\s+(version: .*?)```").FindAllStringSubmatch(string(manual), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		require.NoError(t, validate(example[1]), example[1])
	}
	for _, platform := range platform.Names() {
		require.NoError(t, validate(starterText(t, platform)), platform)
	}
	require.NoError(t, validate(`shops: {a: {destinations: {b: {breaker: off, concurrency: "${N}", type: "${T}"}}}}`))
}

func TestTheSchemaRefusesTypos(t *testing.T) {
	validate, sound := editor(t), starterText(t, "haravan")
	for right, wrong := range map[string]string{
		"shops:": "shop:", "secrets:": "secret:", "lookup:": "look_up:", "found:": "fonud:", "key: .id": "",
		"platform: haravan": "platform: haravn", "type: http": "type: htp", "language: vi": "language: vn",
		"notify: [team]": "notify: team", "version: 1": "version: one", "\nnats:": "\ntemplates: {a: {nam: x}}\nnats:",
	} {
		require.Contains(t, sound, right)
		require.Error(t, validate(strings.Replace(sound, right, wrong, 1)), wrong)
	}
}

func TestTheSchemaDescribesEveryKey(t *testing.T) {
	document, err := expr.Decode(schema.JSON(configtest.Catalog, connector.All(nil)...))
	require.NoError(t, err)
	keys, err := expr.MustCompile(`.. | objects | select(.additionalProperties == false) | .properties | to_entries[] |
		"\(.key): \(.value.description)"`).All(document, expr.Scope{})
	require.NoError(t, err)
	require.Greater(t, len(keys), 100)
	for _, key := range keys {
		require.NotRegexp(t, regexp.MustCompile(`^\w+: (null$| )`), key, "give its field a doc tag")
	}
}

func TestTheSchemaKnowsAnOrdersLife(t *testing.T) {
	validate := editor(t)
	text, err := os.ReadFile("../testdata/life.yaml")
	require.NoError(t, err)
	sound := string(text)
	require.NoError(t, validate(sound))
	for right, wrong := range map[string]string{
		"undo: ignore": "undo: skip", "amend: {method: PUT,": "amend: {each: .a,", "late: continue": "late: skip", "{until:": "{untl:", "wait: 7d": "wait: 7",
	} {
		require.Contains(t, sound, right)
		require.Error(t, validate(strings.Replace(sound, right, wrong, 1)), wrong)
	}
}

func TestTheSchemaKnowsConnectors(t *testing.T) {
	validate := editor(t)
	for _, name := range configtest.Catalog.BuiltInConnectors() {
		text, err := fs.ReadFile(builtin.Files, name+".yaml")
		require.NoError(t, err)
		require.NoError(t, validate(string(text)), name)
	}
	const sound = `
channels: {book: {type: sheets, credentials: key.json, spreadsheet: 1AbC}}
flows: {f: {on: {source: web}, key: .id, steps: [{name: row, to: book, do: add_row, with: {sheet: .tab, values: {A: .a}}}]}}`
	require.NoError(t, validate(sound))
	for right, wrong := range map[string]string{"sheets": "shets", "spreadsheet": "book_id", "add_row": "addrow", "sheet: .tab": "shet: .tab"} {
		require.Error(t, validate(strings.Replace(sound, right, wrong, 1)), wrong)
	}
}
