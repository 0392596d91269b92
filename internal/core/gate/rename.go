package gate

import (
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// InheritPause pauses a renamed destination if the gate under its old ID is paused, and reports whether it did.
// It does so once for each pause, so a later Resume stands. The old gate stays paused for processes that lag.
func (b *Board) InheritPause(ctx context.Context, to *config.Destination, oldID string) (paused bool, _ error) {
	old, err := b.Read(ctx, &config.Destination{ID: oldID})
	if err != nil || old.pause() == nil {
		return false, err
	}
	pause := old.pause()
	err = b.change(ctx, to, func(g Gate, now time.Time) bool {
		inherited := slices.ContainsFunc(g.Pauses, func(own *pb.Pause) bool { return !own.From.AsTime().Before(pause.From.AsTime()) })
		paused = !inherited && g.Pause(pause.By, pause.Note, now)
		return paused
	})
	return paused, err
}
