package bus

import (
	"context"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/group"
)

// busyStreams are those whose writes share their syncs, on the embedded server and on a cluster. A lone outside
// server's do not: its ledger would need a redo log.
var busyStreams = []string{Events, Verdicts, Runs.Stream()}

func (b *Bus) startEmbeddedGroups(dataDir string, log zerolog.Logger) {
	client := group.Client{Conn: b.Conn, Publish: b.Publish}
	for _, stream := range busyStreams {
		if stream == Runs.Stream() {
			b.groups[stream] = group.StartForLedger(b.open, client, Runs.Subject(""), dataDir, log)
		} else {
			b.groups[stream] = group.Start(b.open, client)
		}
	}
}

// startClusterGroups leaves out a stream that takes no batches, such as one that an earlier release created.
func (b *Bus) startClusterGroups(ctx context.Context, log zerolog.Logger) error {
	return RetryTransient(ctx, log, func() error {
		for _, name := range busyStreams {
			stream, err := b.JS.Stream(ctx, name)
			if err != nil {
				return err
			}
			if c := stream.CachedInfo().Config; c.AllowAtomicPublish && c.Replicas > 1 && b.groups[name] == nil {
				b.groups[name] = group.StartOnCluster(b.open, group.Client{Conn: b.Conn, Publish: b.Publish})
			}
		}
		return nil
	})
}

// publishInGroup is Publish, in a batch if the stream has a group.
func (b *Bus) publishInGroup(ctx context.Context, stream, key string, msg *nats.Msg) (group.Ack, error) {
	return b.groups[stream].Store(ctx, msg, key, func() (group.Ack, error) {
		ack, err := b.Publish(ctx, msg)
		if err != nil {
			return group.Ack{}, err
		}
		return group.Ack{Sequence: ack.Sequence, Duplicate: ack.Duplicate}, nil
	})
}
