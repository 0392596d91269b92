package ledger

import (
	"context"
	"errors"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Share finds out who writes the value of a unit with `once`, and makes r its writer if nobody is.
// If the writer has finished, it stores the result where it outlasts the writer's run.
func (l *Ledger) Share(ctx context.Context, r *pb.Run, u run.Unit) (run.Share, error) {
	past, err := l.history.read(ctx)
	if err != nil {
		return run.Share{}, err
	}
	for id := run.OnceID(r, u); ; {
		held, err := l.read(ctx, id)
		if errors.Is(err, kv.ErrNotFound) {
			once := run.NewOnce(past.restoreOf(r.Shop, func() []string { return []string{id} }))
			held, err = Entry{Run: &pb.Run{Id: id, Shop: r.Shop, Flow: r.Flow, State: run.Held, Once: once}}, nil
		}
		if err != nil || held.Once.Written {
			return run.Share{Once: held.GetOnce()}, err
		}
		owner, err := l.Get(ctx, held.Once.Owner)
		if errors.Is(err, kv.ErrNotFound) {
			owner, err = Entry{}, nil
		}
		if err == nil && run.ShareOnce(held.Once, owner.Run, r.Id, u) {
			err = l.Save(ctx, &held)
		}
		if !errors.Is(err, kv.ErrConflict) {
			return run.Share{Once: held.Once, OwnerRevision: owner.Revision}, err
		}
	}
}
