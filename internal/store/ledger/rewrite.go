package ledger

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Rewrite replaces whatever is stored under an id, held or not, by what edit returns, or removes it for nil. It asks
// again after each conflict, publishes nothing, and does nothing if nothing is there.
func (l *Ledger) Rewrite(ctx context.Context, id string, edit func(*pb.Run) (*pb.Run, error)) error {
	for {
		e, err := l.read(ctx, id)
		if err == nil {
			e.Run, err = edit(e.Run)
		}
		switch {
		case errors.Is(err, kv.ErrNotFound), errors.Is(err, ErrUnchanged):
			return nil
		case err != nil:
			return err
		case e.Run == nil: // a newer revision would stay, so it is read again
			if err := l.history.bus.DeleteRevision(ctx, bus.Runs, run.LedgerKey(id), e.Revision); err != nil {
				return err
			}
		default:
			if err := l.Save(ctx, &e); !errors.Is(err, kv.ErrConflict) {
				return err
			}
		}
	}
}
