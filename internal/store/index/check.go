package index

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/retry"
)

// checkEvery is the pause between two checks of the whole file.
const checkEvery = 24 * time.Hour

// KeepChecking has SQLite compare every table with its indexes, now and then daily, until ctx ends. A query seldom
// notices a flipped bit, and would only leave a run out. Follow rebuilds a file that fails.
func (x *Index) KeepChecking(ctx context.Context) error {
	for {
		f := x.file.Load()
		var verdict string
		if err := f.check(f.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict)); err == nil && verdict != "ok" {
			f.damaged.Store(true)
		}
		if !retry.Sleep(ctx, checkEvery) {
			return nil
		}
	}
}
