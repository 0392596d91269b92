// Package configtest loads configs that tests write inline.
package configtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination/connector/builtin"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/platform"
)

// Catalog repeats app.Catalog, which the tests of the packages that app imports cannot import.
var Catalog = config.Catalog{Drivers: drivers.All, Platforms: platform.ForConfig(), Connectors: builtin.Files}

// Load reads yaml from a folder of the test's own, where the default data_dir then lies.
func Load(tb testing.TB, yaml string) *config.Config {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "motlan.yaml")
	require.NoError(tb, os.WriteFile(path, []byte(yaml), 0o600))
	c, err := config.Load(path, Catalog)
	require.NoError(tb, err)
	return c
}
