//go:build chaos

package chaos

import (
	"flag"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/rig"
)

var (
	seed   = flag.Uint64("seed", 1, "picks the faults, the resends and the warehouse's failures")
	orders = flag.Int("orders", 1500, "at least this many orders")
	faults = flag.Int("faults", 7, "at least this many faults")
	timed  = flag.Bool("timed", false, "also fail on what depends on an idle machine")
)

// longestPause is how long intake may stop when one node is down.
const longestPause = 10 * time.Second

func TestMain(m *testing.M) { rig.Main(m) }

func TestChaos(t *testing.T) {
	require.True(t, *orders > 0 && *faults > 0, "-orders and -faults must be at least 1")
	rounds := plan(*seed, *faults)
	w := newWorld(t, *seed)
	w.timed = *timed
	w.play(rounds, *orders)
	v := w.judge()
	w.awaitServices()

	count := 0
	for _, r := range rounds {
		count += len(r.faults)
	}
	w.note("seed %d: %d orders, %d faults, %d writes; %d lost, %d twice, %d never ordered", *seed,
		len(w.load.acknowledged), count, rig.TotalSlips(w.site.Warehouse), len(v.lost), len(v.doubled), len(v.invented))
	w.note("the receivers' answers, by status: %v", w.load.answers)
	slices.Sort(w.pauses)
	slowest := slices.Max(w.pauses)
	w.note("with one node down (%d times) intake resumed after %.1f s at the median, %.1f s at most",
		len(w.pauses), w.pauses[len(w.pauses)/2].Seconds(), slowest.Seconds())
	w.note("without a quorum %d new orders got 503; %d starts found no NATS", w.refusals.Load(), w.falseStarts)

	assert.Zero(t, v)
	assert.GreaterOrEqual(t, len(w.load.acknowledged), *orders)
	if *timed {
		assert.LessOrEqual(t, slowest, longestPause, "intake with one node down")
	}
}

// build compiles a main package, and returns the binary's path.
func build(t *testing.T, pkg, name string, flags ...string) string {
	path := filepath.Join(t.TempDir(), name)
	out, err := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{pkg})...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return path
}
