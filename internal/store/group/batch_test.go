package group_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
)

// Each edit of an order first tries to create its run. After a restart, no group remembers that key.
func TestASwapOfAnOldRevisionJoinsNoBatch(t *testing.T) {
	t.Parallel()
	c := inDir(t.TempDir())
	b := bustest.Open(t, c)
	createAll := func(want error) {
		runs, err := b.Store(t.Context(), bus.Runs)
		require.NoError(t, err)
		atOnce(0, func(n int) {
			_, err := runs.Swap(t.Context(), fmt.Sprint("run.", n), []byte("new"), 0)
			assert.ErrorIs(t, err, want)
		})
	}
	createAll(nil)
	b.Close()
	b = bustest.Open(t, c)

	var sent sync.WaitGroup
	sent.Add(crowd)
	var alone sync.Map
	_, err := b.Conn.Subscribe(bus.Runs.Subject(">"), func(m *nats.Msg) {
		if !assert.Empty(t, m.Header.Get(server.JSBatchId)) {
			return
		}
		if _, again := alone.LoadOrStore(m.Subject, true); !again {
			sent.Done()
		}
	})
	require.NoError(t, err)
	createAll(kv.ErrConflict)
	sent.Wait()
}
