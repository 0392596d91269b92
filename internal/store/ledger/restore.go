package ledger

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// RestoreKey is where META keeps the last restore.
const RestoreKey = "restore"

// LastRestore returns the installation's last restore, or nil if it has had none.
func (l *Ledger) LastRestore(ctx context.Context) (*pb.Restore, error) {
	restore, _, err := l.history.restores.Get(ctx, RestoreKey)
	if errors.Is(err, kv.ErrNotFound) {
		return nil, nil
	}
	return restore, err
}

// SaveRestore tells every ledger that is opened from now on what it may have missed.
func (l *Ledger) SaveRestore(ctx context.Context, restore *pb.Restore) error {
	_, _, err := l.history.restores.Change(ctx, RestoreKey, func(last *pb.Restore) bool {
		run.AddRestore(last, restore)
		return true
	})
	return err
}

// MarkRestored marks an unfinished run that came out of a backup, or that damage may have set back.
// It also queues the run's job or its dead letter.
func (l *Ledger) MarkRestored(ctx context.Context, id string, restore *pb.Restore) (Entry, error) {
	return l.Change(ctx, id, func(r *pb.Run) error {
		run.Restored(r, restore)
		l.requireCheck(r, restore)
		return nil
	})
}

func (l *Ledger) requireCheck(r *pb.Run, restore *pb.Restore) {
	if restore.Damaged {
		run.AwaitReadmission(r)
		return
	}
	f, known := flow.Of(l.config.Get(), r)
	run.RequireCheck(r, known && f.HasOrderList(), l.Now())
}

// MarkRunsChecked stores that no restored run is left to check against a platform's list.
func (l *Ledger) MarkRunsChecked(ctx context.Context) error {
	_, _, err := l.history.restores.Change(ctx, RestoreKey, func(last *pb.Restore) bool {
		last.RunsChecked = true
		return last.Until != nil
	})
	return err
}

// MarkGapChecked ends the restores' doubt about new runs, and returns once every process has read the change.
// It reports whether there has been a restore.
func (l *Ledger) MarkGapChecked(ctx context.Context) (restored bool, err error) {
	_, _, err = l.history.restores.Change(ctx, RestoreKey, func(last *pb.Restore) bool {
		if last.GapChecked = true; last.Earlier != nil {
			last.Earlier.GapChecked = true
		}
		restored = last.Until != nil
		return restored
	})
	if err != nil {
		return false, err
	}
	moved, err := l.markGapsOfMovesChecked(ctx)
	if err != nil || !restored && !moved {
		return false, err
	}
	return true, waitForSnapshots(ctx)
}
