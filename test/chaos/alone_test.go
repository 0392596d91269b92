//go:build chaos

package chaos

import (
	"path/filepath"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
)

const loneHost = "motlan"

// startAlone runs one process. Only its embedded server writes in batches, and keeps the jobs in memory.
func (w *world) startAlone() {
	if *fullDisk {
		w.disk = newDisk(w.t, filepath.Join(w.site.Dir, "data"), roomyDisk)
	}
	w.configure()
	only := &host{site: w.site, name: loneHost}
	only.start()
	w.hosts, w.load.receivers = fleet{only}, fleet{only, only}
	w.awaitServices()
}

func (w *world) assertBatches() {
	assert.True(w.t, w.hasBatch(bus.Events), "no event shared a batch")
	assert.True(w.t, w.hasBatch(bus.Runs.Stream()), "no run shared a batch")
}

func (w *world) hasBatch(name string) bool {
	stream, err := w.js.Stream(w.t.Context(), name)
	require.NoError(w.t, err)
	for next := uint64(1); ; {
		msg, err := stream.GetMsg(w.t.Context(), next, jetstream.WithGetMsgSubject(">"))
		if err != nil || msg.Header.Get(server.JSBatchId) != "" {
			return err == nil
		}
		next = msg.Sequence + 1
	}
}
