package group_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/integrity"
	"github.com/motlan/motlan/internal/store/kv"
)

func redoPath(c *config.Config) string { return filepath.Join(c.Server.DataDir, "nats", "ledger.redo") }

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestAStartRedoesOnlyWhatAPowerCutInterrupted(t *testing.T) {
	c := &config.Config{Server: config.Server{DataDir: t.TempDir()}}
	b, err := bus.Open(t.Context(), c, zerolog.Nop())
	require.NoError(t, err)
	runs, err := b.Store(t.Context(), bus.Runs)
	require.NoError(t, err)
	for _, key := range []string{"older", "unsent", "stored"} { // revisions 1 to 3
		_, err := runs.Swap(t.Context(), key, []byte("as found"), 0)
		require.NoError(t, err)
	}
	b.Close()
	line := func(key string, replaces int, value string) string {
		return fmt.Sprintf(`{"key":%q,"replaces":%d,"value":%q}`+"\n", key, replaces, base64.StdEncoding.EncodeToString([]byte(value)))
	}
	log := line("erased", 2, "redone") + line("erased", 1, "from a stale read") +
		line("older", 2, "redone") + line("unsent", 2, "redone") + line("stored", 2, "redone") + line("torn", 2, "redone")
	require.NoError(t, os.WriteFile(redoPath(c), []byte(log[:len(log)-5]), 0o600))

	b, err = bus.Connect(c, zerolog.Nop()) // as a backup does
	require.NoError(t, err)
	defer b.Close()
	runs, err = b.Store(t.Context(), bus.Runs)
	require.NoError(t, err)
	for key, want := range map[string]string{
		"erased": "redone", "older": "redone", "unsent": "as found", "stored": "as found", "torn": "",
	} {
		found, _ := runs.Get(t.Context(), key)
		require.Equal(t, want, string(found.Value), key)
		require.Equal(t, want != "", found.Revision > 3, "whether %s was stored and synced again", key)
	}
	require.Empty(t, contents(t, redoPath(c)), "it would bring a run back after its trimming")
}

func TestAStartLeavesTheLogOfALedgerThatItCannotUse(t *testing.T) {
	for advice, spoil := range map[string]func(*bus.Bus) error{
		"upgrade this one": func(b *bus.Bus) error {
			stream, err := b.JS.Stream(t.Context(), bus.Runs.Stream())
			require.NoError(t, err)
			newer := stream.CachedInfo().Config
			newer.Metadata["motlan.format"] = strconv.Itoa(kv.Format + 1)
			_, err = b.JS.UpdateStream(t.Context(), newer)
			return err
		},
		"move data_dir aside": func(b *bus.Bus) error { return b.JS.DeleteStream(t.Context(), bus.Runs.Stream()) },
	} {
		c := &config.Config{Server: config.Server{DataDir: t.TempDir()}}
		b, err := bus.Open(t.Context(), c, zerolog.Nop())
		require.NoError(t, err)
		require.NoError(t, spoil(b))
		path := redoPath(c)
		b.Close()
		require.NoError(t, integrity.Forget(c.Server.DataDir)) // with its marks, a start would make the ledger again
		require.NoError(t, os.WriteFile(path, []byte("in another form"), 0o600))

		_, err = bus.Connect(c, zerolog.Nop())
		require.ErrorContains(t, err, advice)
		require.Equal(t, "in another form", contents(t, path))
	}
}
