package bus

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
)

func swapOf(key string, replaces int, value string) *nats.Msg {
	header := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.Itoa(replaces)}}
	return &nats.Msg{Subject: Runs.Subject(key), Header: header, Data: []byte(value)}
}

func (r *redoLog) commit(atServer committer, msgs ...*nats.Msg) (uint64, error) {
	return r.around(func([]*nats.Msg) committer { return atServer })(msgs)()
}

func TestTheRedoLogHoldsABatchUntilTheServerHasAnswered(t *testing.T) {
	log := &redoLog{path: filepath.Join(t.TempDir(), "redo")}
	logged := func() string {
		data, err := os.ReadFile(log.path)
		require.NoError(t, err)
		return string(data)
	}
	// A later release must read these lines.
	const first, second = `{"key":"a","replaces":7,"value":"b25l"}` + "\n", `{"key":"b","replaces":9,"value":"dHdv"}` + "\n"

	_, err := log.commit(func() (uint64, error) {
		require.Equal(t, first, logged()) //nolint:testifylint // the very bytes, and a line rather than a document
		return 0, context.DeadlineExceeded
	}, swapOf("new", 0, "zero"), swapOf("a", 7, "one"))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	_, err = log.commit(func() (uint64, error) {
		require.Equal(t, first+second, logged())
		return 12, nil
	}, swapOf("b", 9, "two"))
	require.NoError(t, err)
	require.Empty(t, logged())
}

func TestABatchThatCannotBeLoggedIsNotCommitted(t *testing.T) {
	log := &redoLog{path: filepath.Join(t.TempDir(), "no such folder", "redo")}
	_, err := log.commit(func() (uint64, error) {
		t.Error("it was committed")
		return 0, nil
	}, swapOf("a", 7, "one"))
	require.True(t, refusedWhole(err), "its writes must go alone")
}

func TestAStartRedoesOnlyWhatACutHasTorn(t *testing.T) {
	c := &config.Config{Server: config.Server{DataDir: t.TempDir()}}
	b, err := Open(t.Context(), c, zerolog.Nop())
	require.NoError(t, err)
	runs, err := b.Store(t.Context(), Runs)
	require.NoError(t, err)
	for _, key := range []string{"older", "unsent", "stored"} { // revisions 1 to 3
		_, err := runs.Swap(t.Context(), key, []byte("as found"), 0)
		require.NoError(t, err)
	}
	log := &redoLog{path: b.embedded.redoPath()}
	b.Close()
	require.NoError(t, log.add([]change{
		{"erased", 2, []byte("redone")}, {"erased", 1, []byte("from a stale read")},
		{"older", 2, []byte("redone")}, {"unsent", 2, []byte("redone")}, {"stored", 2, []byte("redone")},
		{"torn", 2, []byte("redone")},
	}))
	require.NoError(t, os.Truncate(log.path, log.size-5))

	b, err = Connect(c, zerolog.Nop()) // as a backup does
	require.NoError(t, err)
	defer b.Close()
	runs, err = b.Store(t.Context(), Runs)
	require.NoError(t, err)
	for key, want := range map[string]string{
		"erased": "redone", "older": "redone", "unsent": "as found", "stored": "as found", "torn": "",
	} {
		found, _ := runs.Get(t.Context(), key)
		require.Equal(t, want, string(found.Value), key)
	}
	left, err := os.ReadFile(log.path)
	require.NoError(t, err)
	require.Empty(t, left, "it would bring a run back after its trimming")
}
