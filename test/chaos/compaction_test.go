//go:build chaos

package chaos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/datadir"
	"github.com/motlan/motlan/test/internal/rig"
)

const (
	aimedCuts = 12
	backlog   = 5000
)

func TestPowerLossInACompaction(t *testing.T) {
	t.Run("as released", func(t *testing.T) {
		site, process, damaged := cutCompactions(t)
		require.False(t, damaged)
		site.Await("the jobs", func() bool { return len(process.Logged("queued the unfinished runs again")) > 0 })
		site.Post("/shops/"+poweredShop+"/destinations/kho/resume", `{"note": "the cuts are over"}`)
		site.AwaitIdle()
		lost, doubled := rig.WrongCounts(site.Warehouse, 1, backlog)
		t.Logf("%d cuts, %d orders acknowledged: %d lost, %d twice", aimedCuts, backlog, len(lost), len(doubled))
		require.Empty(t, lost)
		require.Empty(t, doubled)
	})
	t.Run("without the redo log", func(t *testing.T) {
		mutation{"internal/store/group/redo.go", "runs, newestChanges(data)", "runs, newestChanges(nil)"}.use(t)
		_, _, damaged := cutCompactions(t)
		require.True(t, damaged)
	})
}

// cutCompactions takes the power each time that the server has just dropped old revisions from the ledger's files.
// Each start revives a paused backlog, and so replaces all its revisions in batches. It returns with a process
// serving, and reports whether any start found that the ledger had lost runs.
func cutCompactions(t *testing.T) (_ *rig.Site, _ *rig.Process, damaged bool) {
	const loss = "KV_RUNS has lost records"
	site, disk := newPoweredSite(t)
	process := site.Serve()
	site.Post("/shops/"+poweredShop+"/destinations/kho/pause", `{"note": "for a backlog"}`)
	site.SendOrders(poweredShop, 1, backlog)
	site.AwaitClassified()
	process.Stop()
	for range aimedCuts {
		process = site.Start()
		blocks := filepath.Join(disk.dir, "nats/jetstream/$G/streams/KV_RUNS/msgs")
		awaitCompaction(t, blocks)
		process.Kill()
		// The kill may come before the server has synced the folder, which the kernel is free to do by itself.
		require.NoError(t, datadir.SyncFolder(blocks))
		damaged = damaged || strings.Contains(process.Log(), loss)
		disk.losePower()
	}
	process = site.Serve()
	return site, process, damaged || strings.Contains(process.Log(), loss)
}

// awaitCompaction returns as a block file shrinks or goes. It spins, since the moment lasts one sync.
func awaitCompaction(t *testing.T, dir string) {
	sizes := map[string]int64{}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, entry := range entries {
			if path := filepath.Join(dir, entry.Name()); filepath.Ext(path) == ".blk" {
				sizes[path] = max(sizes[path], 0) // a new block is watched from now on
			}
		}
		for path, before := range sizes {
			info, err := os.Stat(path)
			if err != nil || info.Size() < before {
				return
			}
			sizes[path] = info.Size()
		}
	}
	t.Fatal("the server compacted nothing")
}
