package intake

import (
	"context"
	"math"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

// StoreMovedRejection stores a message of another installation's REJECTED. It was within that one's caps, and this
// one's apply from the source's next rejection.
func StoreMovedRejection(ctx context.Context, b *bus.Bus, msg *jetstream.RawStreamMsg) error {
	return StoreRejection(ctx, b, rejectionFrom(msg), math.MaxInt32)
}
