// Package retention removes finished work that is older than the config says to keep.
package retention

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// One pass removes at most passSize runs. Progress is stored after each batch.
const (
	passSize  = 5000
	batchSize = 250
)

// A Trimmer applies `retention`. Any number may work at once.
type Trimmer struct{ monitor.Stores }

// Trim makes one pass. Events go first: removing them takes no write, which a full store might refuse.
func (t Trimmer) Trim(ctx context.Context, c *config.Config) error {
	now := t.Bus.Now()
	events, runs := now.Add(-c.Retention.Events.Duration), now.Add(-c.Retention.Runs.Duration)
	return errors.Join(
		t.trimEvents(ctx, events), t.Bus.TrimDeadLetters(ctx, events), t.Ledger.RemoveOldParts(ctx, t.Bus), t.trimRuns(ctx, runs),
		t.trimHeld(ctx, events), t.expireRuns(ctx, events),
	)
}

// trimHeld removes what was held for an order that never came, once its event has gone. It is not listed as trimmed,
// since the order may still come.
func (t Trimmer) trimHeld(ctx context.Context, before time.Time) error {
	if err := t.Index.CatchUp(ctx); err != nil {
		return err
	}
	rows, err := t.Index.ExpiredHeld(ctx, before, passSize)
	if err != nil {
		return err
	}
	for i, row := range rows {
		// The ledger does not find what is only held. If it finds a run, the order has come.
		if _, err = t.Ledger.Get(ctx, row.ID); errors.Is(err, kv.ErrNotFound) {
			err = t.Bus.DeleteRevision(ctx, bus.Runs, run.LedgerKey(row.ID), row.Revision)
		}
		if err != nil && !errors.Is(err, kv.ErrUnreadable) {
			return errors.Join(err, t.Index.ForgetHeld(ctx, rows[:i]))
		}
	}
	return t.Index.ForgetHeld(ctx, rows)
}

// trimRuns has the ledger list the runs before it removes any, so that their orders never start again.
func (t Trimmer) trimRuns(ctx context.Context, before time.Time) error {
	rows, err := t.olderThan(ctx, before)
	if err != nil {
		return err
	} else if len(rows) == 0 {
		return t.markInterruptedPass(ctx)
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	if err := t.Ledger.AddTrimmed(ctx, ids, newestChange(rows)); err != nil {
		return err
	}
	for batch := range slices.Chunk(rows, batchSize) {
		if err := t.removeAll(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// olderThan lists the runs of one pass. Most passes have few or none, so it asks for one batch first.
func (t Trimmer) olderThan(ctx context.Context, before time.Time) (rows []index.Run, err error) {
	if err := t.Index.CatchUp(ctx); err != nil {
		return nil, err
	}
	for _, limit := range []int{batchSize, passSize} {
		if rows, err = t.Index.Trimmable(ctx, limit); err != nil {
			return nil, err
		}
		// The mark covers every revision up to the last one removed, so the pass ends at the first run that is too new.
		if tooNew := slices.IndexFunc(rows, func(r index.Run) bool { return !r.UpdatedAt.Before(before) }); tooNew >= 0 {
			return rows[:tooNew], nil
		}
	}
	return rows, nil
}

func newestChange(rows []index.Run) time.Time {
	return slices.MaxFunc(rows, func(a, b index.Run) int { return a.UpdatedAt.Compare(b.UpdatedAt.Time) }).UpdatedAt.Time
}

// removeAll removes the runs, and then stores a mark from which the indexes learn of it.
func (t Trimmer) removeAll(ctx context.Context, rows []index.Run) error {
	newest := newestChange(rows)
	for _, row := range rows {
		if err := t.remove(ctx, row); err != nil {
			return err
		}
	}
	_, err := t.Bus.MarkTrimmed(ctx, func(mark *pb.Trimmed) bool {
		last := rows[len(rows)-1].Revision
		alreadyMarked := mark.Revision >= last && !newest.After(mark.UpdatedAt.AsTime())
		mark.Revision, mark.UpdatedAt = last, ledger.Later(mark.UpdatedAt, newest)
		return !alreadyMarked
	})
	return err
}

// remove takes one revision out of the ledger. A run that has changed since the index saw it stays.
func (t Trimmer) remove(ctx context.Context, row index.Run) error {
	switch e, err := t.Ledger.Get(ctx, row.ID); {
	case errors.Is(err, kv.ErrNotFound), errors.Is(err, kv.ErrUnreadable):
		return nil
	case err != nil || !run.Finished(e.Run) || run.IsChanged(e.Run) || run.NeedsChangeNotice(e.Run):
		return err
	}
	return t.Bus.DeleteRevision(ctx, bus.Runs, run.LedgerKey(row.ID), row.Revision)
}
