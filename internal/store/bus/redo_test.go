package bus

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/kv"
)

func swapOf(key string, replaces int, value string) *nats.Msg {
	header := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.Itoa(replaces)}}
	return &nats.Msg{Subject: Runs.Subject(key), Header: header, Data: []byte(value)}
}

func (r *redoLog) commit(atServer committer, msgs ...*nats.Msg) (uint64, error) {
	return r.around(func([]*nats.Msg) committer { return atServer })(msgs)()
}

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestTheRedoLogHoldsABatchFromBeforeItsCommit(t *testing.T) {
	log := &redoLog{path: filepath.Join(t.TempDir(), "redo")}
	// A later release must read these lines.
	first, second := []string{`{"key":"a","replaces":7,"value":"b25l"}`}, `{"key":"b","replaces":9,"value":"dHdv"}`

	_, err := log.commit(func() (uint64, error) {
		require.Equal(t, first, strings.Fields(contents(t, log.path)))
		return 0, context.DeadlineExceeded
	}, swapOf("new", 0, "zero"), swapOf("a", 7, "one"))
	require.ErrorIs(t, err, context.DeadlineExceeded)

	_, err = log.commit(func() (uint64, error) {
		require.Equal(t, append(first, second), strings.Fields(contents(t, log.path)))
		return 12, nil
	}, swapOf("b", 9, "two"))
	require.NoError(t, err)
}

func TestAnUnansweredBatchStaysInTheLogUntilAWriteIsStored(t *testing.T) {
	log := &redoLog{path: filepath.Join(t.TempDir(), "redo")}
	unanswered := log.around(func([]*nats.Msg) committer { return failing(context.DeadlineExceeded) })
	g := &group{stage: unanswered, stored: log.clear, writes: make(chan *write, MaxBatch), closed: t.Context().Done()}
	for i := range minBatch {
		g.writes <- &write{msg: swapOf("a", 7, "one"), claim: strconv.Itoa(i), done: make(chan struct{})}
	}
	go g.run()
	// Each write sees what the rounds before it have left.
	linesSeenBy := func(claim string, answer error) (lines int) {
		_, err := g.store(t.Context(), &write{msg: &nats.Msg{}, claim: claim, alone: func() (stored, error) {
			lines = len(strings.Fields(contents(t, log.path)))
			return stored{}, answer
		}})
		require.ErrorIs(t, err, answer)
		return lines
	}
	require.Eventually(t, func() bool { _, err := os.Stat(log.path); return err == nil }, time.Minute, time.Millisecond)
	require.Equal(t, minBatch, linesSeenBy("refused", kv.ErrConflict))
	require.Equal(t, minBatch, linesSeenBy("stored", nil))
	require.Zero(t, linesSeenBy("next", nil))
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
	require.NoError(t, os.Truncate(log.path, int64(len(contents(t, log.path))-5)))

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
		require.Equal(t, want != "", found.Revision > 3, "whether %s was stored and synced again", key)
	}
	require.Empty(t, contents(t, log.path), "it would bring a run back after its trimming")
}

func TestAStartLeavesTheLogOfALedgerThatItCannotUse(t *testing.T) {
	for advice, spoil := range map[string]func(*Bus) error{
		"upgrade this one": func(b *Bus) error {
			newer := b.complete(Runs.streamConfig())
			newer.Metadata[formatKey] = strconv.Itoa(kv.Format + 1)
			_, err := b.JS.UpdateStream(t.Context(), newer)
			return err
		},
		"move data_dir aside": func(b *Bus) error { return b.JS.DeleteStream(t.Context(), Runs.Stream()) },
	} {
		c := &config.Config{Server: config.Server{DataDir: t.TempDir()}}
		b, err := Open(t.Context(), c, zerolog.Nop())
		require.NoError(t, err)
		require.NoError(t, spoil(b))
		path := b.embedded.redoPath()
		b.Close()
		require.NoError(t, os.WriteFile(path, []byte("in another form"), 0o600))

		_, err = Connect(c, zerolog.Nop())
		require.ErrorContains(t, err, advice)
		require.Equal(t, "in another form", contents(t, path))
	}
}
