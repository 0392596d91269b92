package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"

	"github.com/motlan/motlan/internal/store/embedded"
	"github.com/motlan/motlan/internal/store/kv"
)

// EmbeddedAddress is where the embedded server listens; empty with an outside one.
func (b *Bus) EmbeddedAddress() string {
	if b.embedded == nil {
		return ""
	}
	return b.embedded.Address()
}

// startGroups turns group commit on for the busy streams.
func (b *Bus) startGroups() {
	client := embedded.Client{Conn: b.Conn, Publish: b.Publish}
	b.groups = map[string]*embedded.Group{
		Events:        b.embedded.NewGroup(client),
		Verdicts:      b.embedded.NewGroup(client),
		Runs.Stream(): b.embedded.NewLedgerGroup(client, Runs.Subject("")),
	}
}

// publishInGroup is Publish, in a batch if the stream has a group.
func (b *Bus) publishInGroup(ctx context.Context, stream, key string, msg *nats.Msg) (embedded.Ack, error) {
	return b.groups[stream].Store(ctx, msg, key, func() (embedded.Ack, error) {
		ack, err := b.Publish(ctx, msg)
		if err != nil {
			return embedded.Ack{}, err
		}
		return embedded.Ack{Sequence: ack.Sequence, Duplicate: ack.Duplicate}, nil
	})
}

// openLedger refuses a newer release's store, whose redo log this release must neither read nor empty.
func (b *Bus) openLedger(ctx context.Context) (kv.Store, error) {
	if found, err := b.FindStreams(ctx); err != nil {
		return nil, err
	} else if found[Runs.Stream()] == nil {
		return nil, errors.New("the ledger is missing or damaged; move data_dir aside and restore a backup")
	}
	return b.Store(ctx, Runs)
}
