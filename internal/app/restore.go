package app

import (
	"context"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/services/console/user"
)

// DisableRestoredUsers disables the users that a restore brought back, and counts them.
func DisableRestoredUsers(ctx context.Context, b *bus.Bus) (int, error) {
	users, err := user.Open(ctx, b)
	if err != nil {
		return 0, err
	}
	return users.DisableRestored(ctx)
}
