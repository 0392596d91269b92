package app

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// headroom is how far a heap may grow between collections, once it is that large.
	headroom = 48 << 20
	// A collection's work is the memory that holds pointers, which grows with the ledger. Past fewPointers, a part of
	// it is added to the room. More would keep a flood faster, but a small server has less memory to spare than time.
	fewPointers, pointerBytesPerRoom = 32 << 20, 4
	// Each shop's config, queues and goroutines are passed over by every collection too.
	roomPerShop = 384 << 10
	// The room ends at a limit on all that Go holds. The rest of the bound in docs/limits.md is for
	// the program's own pages and SQLite's.
	baseLimit, limitPerRun = 368 << 20, 430
	countEvery             = 5 * time.Second

	// A process is quiet when it allocates less than quietBytes in quietTime: a few orders a second.
	quietTime, quietBytes = 15 * time.Second, 16 << 20
)

// tuneHeap trades memory for speed under load, and gives it back afterwards, unless the operator has set GOGC.
var tuneHeap = sync.OnceFunc(func() {
	if os.Getenv("GOGC") != "" {
		return
	}
	operatorsLimit := debug.SetMemoryLimit(-1)
	afterEachCollection(func() {
		live := measure("/gc/heap/live:bytes")
		debug.SetGCPercent(gcPercent(live, measure("/gc/scan/heap:bytes"), shops.Load()))
		debug.SetMemoryLimit(min(operatorsLimit, memoryLimit(live, overhead(), storedRuns.Load())))
	})
	go releaseWhenQuiet()
})

// gcPercent is Go's default for a small heap. Doubling a larger one would be too much under load, when most of it
// is the embedded server's block caches.
func gcPercent(live, scanned, shops int64) int {
	room := min(live, headroom+roomPerShop*(shops-1)) + max(0, scanned-fewPointers)/pointerBytesPerRoom
	return int(max(10, 100*room/max(live, 1)))
}

// memoryLimit yields to a heap that needs more, since the collector would otherwise run without a pause.
func memoryLimit(live, overhead, runs int64) int64 {
	return max(baseLimit+limitPerRun*runs, overhead+live+max(headroom, live/10))
}

// overhead is what counts towards the limit and can hold no object: stacks, the runtime's tables, and gaps.
func overhead() int64 {
	const classes = "/memory/classes/"
	s := []metrics.Sample{
		{Name: classes + "total:bytes"}, {Name: classes + "heap/objects:bytes"},
		{Name: classes + "heap/free:bytes"}, {Name: classes + "heap/released:bytes"},
	}
	metrics.Read(s)
	return int64(s[0].Value.Uint64() - s[1].Value.Uint64() - s[2].Value.Uint64() - s[3].Value.Uint64())
}

var storedRuns, shops atomic.Int64

// countForHeap keeps storedRuns and shops up to date.
func (p *process) countForHeap(ctx context.Context) error {
	for {
		shops.Store(int64(len(p.live.Get().Shops)))
		if ledger, err := p.bus.JS.Stream(ctx, bus.Runs.Stream()); err == nil {
			storedRuns.Store(int64(ledger.CachedInfo().State.Msgs))
		}
		if !retry.Sleep(ctx, countEvery) {
			return nil
		}
	}
}

// releaseWhenQuiet is needed because Go keeps the memory of a peak for many minutes.
func releaseWhenQuiet() {
	var before, released int64
	for range time.Tick(quietTime) {
		allocated := measure("/gc/heap/allocs:bytes")
		if allocated-before < quietBytes && allocated-released > headroom {
			runtime.GC() // a pool frees its buffers only at the second collection
			debug.FreeOSMemory()
			released = allocated
		}
		before = allocated
	}
}

func measure(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*int), func(struct{}) { do(); afterEachCollection(do) }, struct{}{})
}
