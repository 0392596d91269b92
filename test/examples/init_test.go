package examples

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joho/godotenv"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/starter"
	"github.com/motlan/motlan/test/internal/rig"
)

// Each example's own test serves what init wrote.
func TestInitWritesAnExampleWithFreshSecrets(t *testing.T) {
	t.Parallel()
	site := rig.New(t)
	secrets := func(dir string) env {
		require.Contains(t, site.MustRun("init", "--example", "Haravan-KiotViet", dir), "motlan check")
		values, err := godotenv.Read(filepath.Join(site.Dir, dir, ".env"))
		require.NoError(t, err)
		return values
	}
	first, second := secrets("a"), secrets("b")
	published, err := godotenv.Read(root + "haravan-kiotviet/.env.example")
	require.NoError(t, err)
	require.Len(t, first, len(published))
	for name, value := range published {
		require.Equal(t, strings.Contains(value, "replace-"), first[name] != second[name], name)
	}
	site.MustRun("check", "--config", "a/motlan.yaml")

	refused := func(code int, message string, args ...string) {
		out, err := site.Motlan(append([]string{"init"}, args...)...)
		var exit *exec.ExitError
		require.ErrorAs(t, err, &exit, out)
		require.Equal(t, code, exit.ExitCode(), out)
		require.Contains(t, out, message)
	}
	refused(1, "nothing was written", "--example", "thirty-shops", "a")
	require.NoDirExists(t, filepath.Join(site.Dir, "a", "shops"))
	refused(2, "choose from approval-button, haravan-kiotviet", "--example", "../docs", "c")
	refused(2, "not both", "--example", "thirty-shops", "--platform", "sapo", "c")
	require.NoDirExists(t, filepath.Join(site.Dir, "c"))
}

func TestInitWritesEveryFileAndKeepsSecretsOutOfGit(t *testing.T) {
	t.Parallel()
	for _, name := range starter.ExampleNames() {
		dir := t.TempDir()
		written, err := starter.WriteExample(dir, name)
		require.NoError(t, err)
		require.NoError(t, fs.WalkDir(os.DirFS(root+name), ".", func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				require.Contains(t, written, strings.TrimSuffix(path, ".example"), name)
			}
			return err
		}))
		for _, file := range written {
			path := filepath.Join(dir, file)
			if text := read(t, path); file == ".env" || strings.Contains(text, "PRIVATE KEY") {
				require.NotContains(t, text, "replace-")
				require.Contains(t, read(t, filepath.Join(dir, ".gitignore")), file+"\n")
				info, err := os.Stat(path)
				require.NoError(t, err)
				require.Equal(t, fs.FileMode(0o600), info.Mode().Perm(), path)
			}
		}
	}
}
