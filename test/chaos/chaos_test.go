//go:build chaos

package chaos

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/destination/sql/sqltest"
	"github.com/motlan/motlan/test/internal/rig"
)

var (
	seed     = flag.Uint64("seed", 1, "picks the faults, the lives and the warehouse's failures")
	events   = flag.Int("events", 6000, "at least this many different webhooks")
	faults   = flag.Int("faults", 12, "at least this many faults")
	timed    = flag.Bool("timed", false, "also fail on what depends on an idle machine")
	upgrade  = flag.Bool("upgrade", false, "begin on the release of format 1, which is built from git history")
	fullDisk = flag.Bool("full-disk", false, "also fill a disk, which needs root")
)

// longestPause is how long intake may stop when one node is down.
const longestPause = 10 * time.Second

func TestMain(m *testing.M) {
	defer sqltest.StopAll()
	rig.Main(m)
}

// TestChaos gives the cluster most of the faults, and one process, which is faster, most of the events.
func TestChaos(t *testing.T) {
	require.True(t, *events >= 100 && *faults >= 4, "-events must be at least 100, and -faults at least 4")
	clusterEvents, clusterFaults := *events/4, *faults*3/5

	t.Run("cluster", func(t *testing.T) {
		w := newTestedWorld(t)
		w.startCluster()
		w.play(planCluster(clusterFaults, clusterEvents))
		assert.Empty(t, w.judge())
		w.awaitServices()
		if slowest := w.notePauses(); *timed {
			assert.LessOrEqual(t, slowest, longestPause, "intake with one node down")
		}
	})
	t.Run("alone", func(t *testing.T) {
		w := newTestedWorld(t)
		w.startAlone()
		w.play(planAlone(*faults-clusterFaults, *events-clusterEvents))
		assert.Empty(t, w.judge())
		w.assertBatches()
	})
}

func newTestedWorld(t *testing.T) *world {
	if !*timed {
		t.Parallel() // the cluster mostly waits for elections
	}
	w := newWorld(t, time.Minute)
	if *upgrade {
		w.useOldRelease()
	}
	return w
}
