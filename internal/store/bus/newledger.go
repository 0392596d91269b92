package bus

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const newLedgerKey = "ledger"

func (b *Bus) recordNewLedger(ctx context.Context) error {
	_, err := changeMeta(ctx, b, newLedgerKey, func(note *pb.NewLedger) bool {
		note.At, note.Told = timestamppb.New(b.Now()), false
		return true
	})
	return err
}

// UnannouncedNewLedger returns when the ledger was created empty, or nil if people have been told of that.
func (b *Bus) UnannouncedNewLedger(ctx context.Context) (*timestamppb.Timestamp, error) {
	note, err := readMeta[*pb.NewLedger](ctx, b, newLedgerKey)
	if err != nil || note.Told {
		return nil, err
	}
	return note.At, nil
}

// MarkNewLedgerAnnounced stores that no notice is due.
func (b *Bus) MarkNewLedgerAnnounced(ctx context.Context) error {
	_, err := changeMeta(ctx, b, newLedgerKey, func(note *pb.NewLedger) bool {
		due := note.At != nil && !note.Told
		note.Told = true
		return due
	})
	return err
}
