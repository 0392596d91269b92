package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
)

// Expire stores a run without its personal data, if it has taken none in since a time. The run keeps the time of its
// last change, from which its own retention counts. One that changes meanwhile is left for another call.
func (l *Ledger) Expire(ctx context.Context, id string, before time.Time) error {
	e, err := l.Get(ctx, id)
	if err != nil {
		return err
	}
	if since := run.PersonalSince(e.Run); since == nil || !since.AsTime().Before(before) {
		return nil
	}
	flow.Expire(l.config.Get(), e.Run)
	data, err := l.encodeWithin(e.Run, l.limits().Run)
	if err == nil {
		err = l.swap(ctx, &e, data, len(data))
	}
	if errors.Is(err, kv.ErrConflict) {
		return nil
	}
	return err
}
