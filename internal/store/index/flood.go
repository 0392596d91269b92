package index

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// floodRate is the writes a second to the ledger from which orders and the index compete for the cores.
	floodRate = 1000
	// maxPostponed is how many rounds in a row may wait, so that catching up still takes only seconds.
	maxPostponed = 4
)

// A floodWatch postpones the rounds that nobody waits for while orders flood in. A burst is then written first and
// indexed afterwards, and a run that had to queue is indexed once rather than twice.
type floodWatch struct {
	sequence  uint64 // the ledger's last
	at        time.Time
	postponed int
}

// newFloodWatch takes a first reading, without which it would miss the backlog that often follows a start.
func newFloodWatch(ctx context.Context, b *bus.Bus) *floodWatch {
	f := new(floodWatch)
	f.postpones(ctx, b)
	return f
}

// postpones reads the ledger's state for itself. The round cannot use that reading: it may first rebuild the index
// after an erasure, and would take a position beyond the old last sequence for a replaced stream.
func (f *floodWatch) postpones(ctx context.Context, b *bus.Bus) bool {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ledger, err := b.JS.Stream(ctx, bus.Runs.Stream())
	return err == nil && f.observe(ledger.CachedInfo().State.LastSeq, time.Now())
}

// observe reports whether the round that is due now is postponed.
func (f *floodWatch) observe(sequence uint64, now time.Time) bool {
	flooding := sequence > f.sequence && float64(sequence-f.sequence) >= floodRate*now.Sub(f.at).Seconds()
	f.sequence, f.at = sequence, now
	if f.postponed++; !flooding || f.postponed > maxPostponed {
		f.postponed = 0
	}
	return f.postponed > 0
}
