package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
)

const base = configtest.Base

var edit, lineOf = configtest.Edit, configtest.LineOf

// folder writes motlan.yaml and pairs of a name and a content, and returns the path of motlan.yaml.
func folder(t *testing.T, yaml string, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	files = append(files, "motlan.yaml", yaml)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return filepath.Join(dir, "motlan.yaml")
}

func load(t *testing.T, yaml string, files ...string) *config.Config {
	t.Helper()
	c, err := config.Load(folder(t, yaml, files...), configtest.Catalog)
	require.NoError(t, err)
	return c
}

func problems(t *testing.T, yaml string, files ...string) config.Problems {
	t.Helper()
	c, err := config.Load(folder(t, yaml, files...), configtest.Catalog)
	var found config.Problems
	require.ErrorAs(t, err, &found)
	require.Nil(t, c)
	return found
}

// onlyProblem also shows that one mistake gives one problem.
func onlyProblem(t *testing.T, yaml string, files ...string) config.Problem {
	t.Helper()
	found := problems(t, yaml, files...)
	require.Len(t, found, 1, "%v", found)
	return found[0]
}
