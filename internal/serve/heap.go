package serve

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// minHeadroom is how far a large heap may grow between collections, at least.
const minHeadroom = 64 << 20

// paceCollector sets GOGC anew after each collection, unless the operator has set it.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		afterEachCollection(func() {
			heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
			metrics.Read(heap)
			debug.SetGCPercent(gcPercent(heap[0].Value.Uint64(), heap[1].Value.Uint64()))
		})
	}
})

// gcPercent lets the heap grow by the part of it that holds pointers, which is what a collection costs.
// Go's default doubles all of it, and under load most of it is the embedded server's block caches.
func gcPercent(live, scanned uint64) int {
	return int(min(100, max(10, 100*max(scanned, minHeadroom)/max(live, 1))))
}

func afterEachCollection(do func()) {
	runtime.AddCleanup(new(*int), func(struct{}) { do(); afterEachCollection(do) }, struct{}{})
}
