package bus

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/store/kv"
)

// EmbeddedAddress is where the embedded server listens; empty with an outside one.
func (b *Bus) EmbeddedAddress() string {
	if b.embedded == nil {
		return ""
	}
	return b.embedded.Address()
}

// openLedger refuses a newer release's store, whose redo log this release must neither read nor empty.
func (b *Bus) openLedger(ctx context.Context) (kv.Store, error) {
	if found, err := b.FindStreams(ctx); err != nil {
		return nil, err
	} else if found[Runs.Stream()] == nil {
		return nil, errors.New("the ledger is missing or damaged; move data_dir aside and restore a backup")
	}
	return b.Store(ctx, Runs)
}
