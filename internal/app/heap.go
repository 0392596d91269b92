package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// headroom is how far a heap may grow between collections, once it is that large.
	headroom = 64 << 20
	// A collection's work is the memory that holds pointers, which grows with the ledger. Past fewPointers, each
	// such byte adds more room, so that an order's share of that work stays the same.
	fewPointers, roomPerPointerByte = 32 << 20, 3

	// A process is quiet when it allocates less than quietBytes in quietTime: a few orders a second.
	quietTime, quietBytes = 15 * time.Second, 16 << 20
)

// tuneHeap trades memory for speed under load, and gives it back afterwards, unless the operator has set GOGC.
var tuneHeap = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		afterEachCollection(func() {
			debug.SetGCPercent(gcPercent(measure("/gc/heap/live:bytes"), measure("/gc/scan/heap:bytes")))
		})
		go releaseWhenQuiet()
	}
})

// gcPercent is Go's default for a small heap. Doubling a larger one would be too much under load, when most of it
// is the embedded server's block caches, and too little once most of it is the ledger's keys.
func gcPercent(live, scanned int64) int {
	room := max(min(live, headroom), roomPerPointerByte*(scanned-fewPointers))
	return int(max(10, 100*room/max(live, 1)))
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
