//go:build chaos

package chaos

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

const (
	aimedCuts = 12
	backlog   = 5000
)

func TestPowerLossInACompaction(t *testing.T) {
	t.Run("as released", func(t *testing.T) {
		lost, doubled := cutCompactions(t)
		require.Empty(t, lost)
		require.Empty(t, doubled)
	})
	t.Run("without the redo log", func(t *testing.T) {
		mutation{"internal/store/embedded/redo.go", "runs, newestChanges(data)", "runs, newestChanges(nil)"}.use(t)
		lost, _ := cutCompactions(t)
		require.NotEmpty(t, lost)
	})
}

// cutCompactions takes the power each time that the server has just dropped old revisions from the ledger's files.
// Each start revives a paused backlog, and so replaces all its revisions in batches.
func cutCompactions(t *testing.T) (lost, doubled []int) {
	site, disk := newPoweredSite(t)
	process := site.Serve()
	site.Post("/shops/"+poweredShop+"/destinations/kho/pause", `{"note": "for a backlog"}`)
	site.SendOrders(poweredShop, 1, backlog)
	site.AwaitClassified()
	process.Stop()
	for range aimedCuts {
		process = site.Start()
		awaitCompaction(t, filepath.Join(disk.dir, "nats/jetstream/$G/streams/KV_RUNS/msgs"))
		process.Kill()
		disk.losePower()
	}
	process = site.Serve()
	site.Await("the jobs", func() bool { return len(process.Logged("queued the unfinished runs again")) > 0 })
	site.Post("/shops/"+poweredShop+"/destinations/kho/resume", `{"note": "the cuts are over"}`)
	site.AwaitIdle()
	lost, doubled = rig.WrongCounts(site.Warehouse, 1, backlog)
	t.Logf("%d cuts, %d orders acknowledged: %d lost, %d twice", aimedCuts, backlog, len(lost), len(doubled))
	return lost, doubled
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
