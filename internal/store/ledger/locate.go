package ledger

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
)

// Locate returns a with the key that its run is stored under, or will be, and with no OldKeys left to try.
// It reads nothing for a record that has none, as most have.
func (l *Ledger) Locate(ctx context.Context, a run.Arrival) (run.Arrival, error) {
	located := a
	if located.OldKeys = nil; a.Key.Kind == run.EventKey {
		return located, nil
	}
	for _, old := range a.OldKeys {
		switch _, err := l.Get(ctx, run.ID(a.Shop, a.Flow, old.Key)); {
		case errors.Is(err, kv.ErrNotFound):
		case err != nil:
			return a, err
		case old.Doubt != nil:
			located.Refusal = old.Doubt
		default:
			located.Key, located.Refusal = old.Key, a.Refusal
			return located, nil
		}
	}
	return located, nil
}
