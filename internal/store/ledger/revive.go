package ledger

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Revive replaces a run's job, whose message is lost. A run that has ended since, or is gone, needs none.
func (l *Ledger) Revive(ctx context.Context, id string) error {
	_, err := l.Change(ctx, id, func(r *pb.Run) error {
		if r.Job == nil {
			return ErrUnchanged
		}
		run.Revive(r, l.Now())
		return nil
	})
	if errors.Is(err, kv.ErrNotFound) {
		return nil
	}
	return err
}
