// Package bench measures the built binary end to end, with every write synced. README.md has the method.
package bench

import (
	"flag"
	"log"
	"sync/atomic"
	"testing"
	"time"

	"github.com/motlan/motlan/test/internal/rig"
)

var (
	orders = flag.Int("orders", 10_000, "how many orders one sample of throughput sends")
	rounds = flag.Int("rounds", 3, "how many samples a median is taken of")
	shops  = flag.Int("shops", 200, "how many shops are many")
	every  = flag.Duration("every", time.Minute, "watchdog.every, and the length of each measurement at rest")
)

// patience bounds every wait. Only a failing benchmark reaches it.
const patience = 30 * time.Minute

// TestMain builds no binary for a plain `go test`, whose tests need none.
func TestMain(m *testing.M) {
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" {
		m.Run()
		return
	}
	if min(*orders, *rounds, *shops, *waiting) < 1 {
		log.Fatal("-orders, -rounds, -shops and -waiting must be 1 or more")
	}
	rig.Main(m)
	if failed.Load() {
		log.Fatal("a benchmark failed")
	}
}

var failed atomic.Bool

// exitOnFailure is for -count: by itself, the testing package exits with 0 when only a repetition fails.
func exitOnFailure(tb testing.TB) {
	tb.Cleanup(func() { failed.CompareAndSwap(false, tb.Failed()) })
}
