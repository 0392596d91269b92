package integrity_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
)

// These run the real server, so they also pin what this package assumes of its files.

type store struct {
	*testing.T
	config *config.Config
	bus    *bus.Bus
	runs   kv.Store
}

func open(t *testing.T) *store {
	t.Parallel()
	s := &store{T: t, config: &config.Config{Server: config.Server{DataDir: t.TempDir()}}}
	s.start()
	return s
}

func (s *store) start() {
	var err error
	s.bus, err = bus.Open(s.Context(), s.config, zerolog.Nop())
	require.NoError(s, err)
	s.Cleanup(s.bus.Close)
	s.runs, err = s.bus.Store(s.Context(), bus.Runs)
	require.NoError(s, err)
}

func (s *store) put(key string, size int, revision uint64) uint64 {
	revision, err := s.runs.Swap(s.Context(), key, bytes.Repeat([]byte("x"), size), revision)
	require.NoError(s, err)
	return revision
}

func (s *store) path(file string) string {
	return filepath.Join(s.config.Server.DataDir, "nats/jetstream/$G/streams/KV_RUNS", file)
}

func (s *store) lostKeys() (keys []uint64) {
	losses, err := s.bus.Losses(s.Context())
	require.NoError(s, err)
	for _, loss := range losses {
		require.Len(s, loss.Streams, 1)
		require.True(s, loss.Streams[0].Exact)
		keys = append(keys, loss.Streams[0].Keys...)
	}
	return keys
}

// mostOfABlock is so large that two such values never share a block.
const mostOfABlock = 3 << 20

func TestAMissingBlockIsFoundThoughAnOlderRevisionStandsIn(t *testing.T) {
	s := open(t)
	first := s.put("a", 10, 0)
	s.put("stays", mostOfABlock, 0)
	s.put("a", mostOfABlock, first)
	s.put("last", mostOfABlock, 0)
	s.bus.Close()
	require.NoError(t, os.Remove(s.path("msgs/2.blk")))

	s.start()
	require.Equal(t, []uint64{bus.Runs.Fingerprint("a")}, s.lostKeys())
	found, err := s.runs.Get(t.Context(), "a")
	require.NoError(t, err)
	require.Equal(t, first, found.Revision, "neither a count nor the last sequence would show this loss")
}

func TestABlockThatTheServerRemovedIsNoLoss(t *testing.T) {
	s := open(t)
	replaced, removed := s.put("a", mostOfABlock, 0), s.put("b", mostOfABlock, 0)
	s.put("a", mostOfABlock, replaced)
	require.NoError(t, s.bus.DeleteRevision(t.Context(), bus.Runs, "b", removed))
	require.NoFileExists(t, s.path("msgs/2.blk"))
	damaged, err := s.bus.Scrub(t.Context())
	require.NoError(t, err)
	require.Empty(t, damaged)
	s.bus.Close()

	s.start()
	require.Empty(t, s.lostKeys())
}

func TestDamagedSettingsArePutBack(t *testing.T) {
	s := open(t)
	s.put("a", 10, 0)
	s.bus.Close()
	require.NoError(t, os.Truncate(s.path("meta.inf"), 20))

	s.start()
	require.Empty(t, s.lostKeys())
	_, err := s.runs.Get(t.Context(), "a")
	require.NoError(t, err)
}

func TestALedgerThatTakesAKeyTwiceStopsAndHasALoss(t *testing.T) {
	s := open(t)
	s.put("a", 10, 0)
	bucket, err := s.bus.JS.KeyValue(t.Context(), string(bus.Runs))
	require.NoError(t, err)
	require.NoError(t, bucket.Delete(t.Context(), "a")) // as when the server has dropped a block

	for _, key := range []string{"a", "another"} {
		_, err = s.runs.Swap(t.Context(), key, []byte("again"), 0)
		require.True(t, bus.Unavailable(err), "%s: %v", key, err)
	}
	s.bus.Close()
	s.start()
	losses, err := s.bus.Losses(t.Context())
	require.NoError(t, err)
	require.Len(t, losses, 1)
	require.Equal(t, bus.Runs.Stream(), losses[0].Streams[0].Stream)
	require.False(t, losses[0].Streams[0].Exact, "the marks have not seen every write")
}
