package index

import (
	"context"
	"errors"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
)

// trimmable is the condition of the index runs_trimmable, which a query must repeat to use it.
const trimmable = "finished_at != 0 AND needs = '' AND NOT notice_pending"

// Trimmable lists the finished runs that need no person and no notice, in the order of their last change.
// It leaves out those that were read ahead in a turn, since earlier revisions are not listed yet.
func (x *Index) Trimmable(ctx context.Context, limit int) ([]Run, error) {
	return collect[Run](ctx, x, selectRuns+"INDEXED BY runs_trimmable WHERE "+trimmable+
		" AND revision <= (SELECT sequence FROM positions WHERE stream = ?) ORDER BY revision LIMIT ?", bus.Runs.Stream(), limit)
}

// Expirable lists the ids of the finished runs that hold personal data from before a time, oldest first.
func (x *Index) Expirable(ctx context.Context, before time.Time, limit int) ([]string, error) {
	return collect[string](ctx, x, `SELECT id FROM runs INDEXED BY runs_expirable
		WHERE personal_since != 0 AND personal_since < ? ORDER BY personal_since LIMIT ?`, nanos(before), limit)
}

// checkedPerRound bounds the reads that one round makes of the ledger.
const checkedPerRound = 250

// A pruner removes the runs that retention has removed from the ledger, however long ago.
// A row that is merely out of date comes back with its run's next revision.
type pruner struct {
	index *Index
	bus   *bus.Bus
	// The unfinished rows are being checked for the mark with the revision through, and that has got as far as at.
	through, at uint64
	// heldChecked is when pruneHeld last found nothing more to remove.
	heldChecked time.Time
}

func (p *pruner) prune(ctx context.Context) error {
	mark, err := p.bus.Trimmed(ctx)
	if err != nil || mark.Revision == 0 {
		return err
	}
	// The time keeps a mark from reaching into a ledger that was created again, whose revisions start again.
	err = p.delete(ctx, "INDEXED BY runs_trimmable WHERE "+trimmable+" AND revision <= ? AND updated_at <= ?",
		mark.Revision, timeOf(mark.UpdatedAt))
	if p.at == p.through && p.through != mark.Revision {
		p.through, p.at = mark.Revision, 0
	}
	if err != nil || p.at == p.through {
		return err
	}
	return p.checkUnfinished(ctx)
}

// checkUnfinished finds the runs that finished and were trimmed while this index was not following.
// Only rows older than retention can be such, and there are seldom any.
func (p *pruner) checkUnfinished(ctx context.Context) error {
	rows, err := collect[Run](ctx, p.index, `
		SELECT id, revision FROM runs INDEXED BY runs_kept
		WHERE NOT (`+trimmable+`) AND revision > ? AND revision <= ? ORDER BY revision LIMIT ?`, p.at, p.through, checkedPerRound)
	if err != nil {
		return err
	}
	ledger, err := p.bus.Store(ctx, bus.Runs)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if _, err = ledger.Get(ctx, run.LedgerKey(row.ID)); errors.Is(err, kv.ErrNotFound) {
			err = p.delete(ctx, "WHERE id = ? AND revision = ?", row.ID, row.Revision)
		}
		if err != nil {
			return err
		}
		p.at = row.Revision
	}
	if len(rows) < checkedPerRound {
		p.at = p.through
	}
	return nil
}

func (p *pruner) delete(ctx context.Context, which string, args ...any) error {
	return p.index.write(ctx, func(tx *sqlx.Tx) error {
		_, err := tx.Exec("DELETE FROM runs "+which, args...)
		return err
	})
}
