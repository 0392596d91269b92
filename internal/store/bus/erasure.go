package bus

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const erasureKey = "erasure"

// NoteErasure has every process build its index afresh, also one that is stopped now.
func (b *Bus) NoteErasure(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err := changeMeta(ctx, b, erasureKey, func(e *pb.Erasure) bool {
		e.At = timestamppb.New(b.Now())
		return true
	})
	return err
}

// LastErasure returns when NoteErasure was last called, or the start of 1970.
func (b *Bus) LastErasure(ctx context.Context) (time.Time, error) {
	last, err := readMeta[*pb.Erasure](ctx, b, erasureKey)
	return last.GetAt().AsTime(), err
}
