package group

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
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/kv"
)

func swapOf(key string, replaces int, value string) *nats.Msg {
	header := nats.Header{jetstream.ExpectedLastSubjSeqHeader: {strconv.Itoa(replaces)}}
	return &nats.Msg{Subject: key, Header: header, Data: []byte(value)}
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
	first, second := []string{`{"key":"a","replaces":7,"value":"b25l","sum":1534774691}`}, `{"key":"b","replaces":9,"value":"dHdv","sum":1452786857}`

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
	g := &Group{stage: unanswered, redo: log, writes: make(chan *write, MaxBatch), closed: t.Context().Done()}
	for i := range minBatch {
		g.writes <- &write{msg: swapOf("a", 7, "one"), key: strconv.Itoa(i), done: make(chan struct{})}
	}
	go g.run()
	// Each write sees what the rounds before it have left.
	linesSeenBy := func(key string, answer error) (lines int) {
		_, err := g.Store(t.Context(), &nats.Msg{}, key, func() (Ack, error) {
			lines = len(strings.Fields(contents(t, log.path)))
			return Ack{}, answer
		})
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

func TestADamagedLineIsNotRedone(t *testing.T) {
	log := &redoLog{path: filepath.Join(t.TempDir(), "redo")}
	require.NoError(t, log.add(log.changesIn([]*nats.Msg{swapOf("a", 7, "one")})))
	require.Len(t, newestChanges([]byte(contents(t, log.path))), 1)
	require.Empty(t, newestChanges([]byte(strings.Replace(contents(t, log.path), `"a"`, `"c"`, 1))))
}
