package drivers_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivers"
)

func TestEachDriverHasWhatItDeclares(t *testing.T) {
	keysOf := func(mapping reflect.Type) (keys []string) {
		for _, field := range configtest.Catalog.Fields(mapping) {
			keys = append(keys, decode.KeyOf(field))
		}
		return keys
	}
	for _, listed := range drivers.All {
		d := listed.(*destination.Driver)
		require.NotNil(t, d.Prepare, d.Type)
		require.Equal(t, d.TakesNotices, d.PrepareNotice != nil, d.Type)
		require.Equal(t, d.StepKeys.Has("lookup"), d.PrepareLookup != nil, d.Type)
		require.Subset(t, keysOf(reflect.TypeFor[config.Destination]()), slices.Concat(d.Keys.Required, d.Keys.Optional), d.Type)
		require.Subset(t, keysOf(reflect.TypeFor[config.Step]()), slices.Concat(d.StepKeys.Required, d.StepKeys.Optional), d.Type)
		if d.NewOptions != nil {
			for field := range reflect.TypeOf(d.NewOptions()).Elem().Fields() {
				require.True(t, d.Keys.Has(decode.KeyOf(field)), "%s does not list %s", d.Type, field.Name)
			}
		}
	}
}

func TestASecretAmongADriversOptionsIsFound(t *testing.T) {
	c := configtest.Load(t, "version: 1\nchannels: {team: {type: lark, url: 'https://chat.example/a', secret: for-signing}}")
	require.Contains(t, c.Secrets, "for-signing")
}

func TestADriversOptionsAreCheckedLikeOtherKeys(t *testing.T) {
	for keys, want := range map[string]string{
		"type: slack, secret: s":  "a destination of type slack takes no `secret`",
		"type: lark, model: m":    "a destination of type lark takes no `model`",
		"type: ai":                "a destination of type ai needs `model`",
		"type: ai, modle: m":      "unknown key `modle`", //nolint:misspell // as typed
		"type: ai, model: [m]":    "`model` must be",
		"type: larck, secret: ab": "`type` cannot be `larck`",
	} {
		path := filepath.Join(t.TempDir(), "motlan.yaml")
		require.NoError(t, os.WriteFile(path, []byte("version: 1\nchannels: {team: {url: 'https://x.example', "+keys+"}}"), 0o600))
		_, err := config.Load(path, configtest.Catalog)
		require.ErrorContains(t, err, want)
		require.Len(t, err, 1, keys)
	}
}
