package bus

import (
	"context"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// PollKey is where META keeps how far a schedule or a poll has got.
func PollKey(shop, source string) string { return "poll." + shop + "." + source }

// PollState reads that record. It is blank until a watchdog has seen the source.
func (b *Bus) PollState(ctx context.Context, shop, source string) (*pb.PollState, error) {
	return readMeta[*pb.PollState](ctx, b, PollKey(shop, source))
}
