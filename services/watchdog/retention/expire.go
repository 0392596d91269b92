package retention

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/store/kv"
)

// expiring is how many runs are rewritten at once, which lets their writes share a sync.
const expiring = 16

// expireRuns takes the personal data out of the finished runs whose events have gone.
func (t Trimmer) expireRuns(ctx context.Context, before time.Time) error {
	if err := t.Index.CatchUp(ctx); err != nil {
		return err
	}
	ids, err := t.Index.Expirable(ctx, before, passSize)
	if err != nil {
		return err
	}
	var writes errgroup.Group
	writes.SetLimit(expiring)
	for _, id := range ids {
		writes.Go(func() error {
			if err := t.Ledger.Expire(ctx, id, before); !errors.Is(err, kv.ErrNotFound) && !errors.Is(err, kv.ErrUnreadable) {
				return err
			}
			return nil
		})
	}
	return writes.Wait()
}
