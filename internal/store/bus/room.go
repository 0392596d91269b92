package bus

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/retry"
)

// A Reserve is how much of the embedded server's disk a kind of work leaves free, in halves of the disk's margin.
// What adds work stops before what finishes it, and the index goes on longest, since retention needs it.
type Reserve int64

// The reserves.
const (
	ForNewRuns Reserve = 4
	ForSteps   Reserve = 2
	ForIndex   Reserve = 1
)

const (
	// diskMargin covers the calls in flight, a block's compaction and the logs. A small disk's is a tenth of it.
	diskMargin = 64 << 20
	// bytesPerKey is for the list of the ledger's keys, which the server writes anew every two minutes.
	bytesPerKey = 100
	// diskReadingLife is short enough that the work between two readings fits in the margin.
	diskReadingLife = 10 * time.Millisecond
	awaitRoomEvery  = 200 * time.Millisecond
)

// A Disk is a measurement of the disk that holds the embedded server's store, in bytes.
type Disk struct {
	Free, Size int64
	keys       int
	at         time.Time
}

// Reserved is a reserve's size on this disk.
func (d Disk) Reserved(r Reserve) int64 {
	return int64(r)*min(diskMargin, d.Size/10)/2 + bytesPerKey*int64(d.keys)
}

// HasRoom reports whether work of a kind may go on.
func (d Disk) HasRoom(r Reserve) bool { return d.Free >= d.Reserved(r) }

// Disk measures the embedded server's disk. That of an outside server cannot be seen: it is zero, and has room.
func (b *Bus) Disk() (Disk, error) {
	if b.embedded == nil {
		return Disk{}, nil
	}
	if last := b.disk.Load(); last != nil && time.Since(last.at) < diskReadingLife {
		return *last, nil
	}
	free, size, err := b.embedded.DiskSpace()
	if err != nil {
		return Disk{}, err
	}
	d := Disk{free, size, b.marks.Load().Keys(Runs.Stream()), time.Now()}
	b.disk.Store(&d)
	return d, nil
}

// AwaitRoom waits while the disk has less than a reserve free. It fails only if ctx ends first.
func (b *Bus) AwaitRoom(ctx context.Context, r Reserve) error {
	for {
		if d, _ := b.Disk(); d.HasRoom(r) { // on a disk that cannot be measured, the write itself fails
			return nil
		}
		if !retry.Sleep(ctx, awaitRoomEvery) {
			return ctx.Err()
		}
	}
}
