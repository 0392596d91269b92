package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"
)

// DeleteRevision removes one revision of a key and leaves no marker. A newer revision stays.
func (b *Bus) DeleteRevision(ctx context.Context, bucket Bucket, key string, revision uint64) error {
	stream, err := b.JS.Stream(ctx, bucket.Stream())
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(bucket.Subject(key)), jetstream.WithPurgeSequence(revision+1))
}

// DeleteKeys removes the keys that match a pattern, and leaves no marker.
func (b *Bus) DeleteKeys(ctx context.Context, bucket Bucket, pattern string) error {
	stream, err := b.JS.Stream(ctx, bucket.Stream())
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(bucket.Subject(pattern)))
}

// RemoveMessages deletes messages of a stream, unless someone else has.
func (b *Bus) RemoveMessages(ctx context.Context, name string, sequences []uint64) error {
	stream, err := b.JS.Stream(ctx, name)
	for i := 0; err == nil && i < len(sequences); i++ {
		err = removeMessage(ctx, stream, sequences[i])
	}
	return err
}

func removeMessage(ctx context.Context, stream jetstream.Stream, sequence uint64) (err error) {
	if err = stream.DeleteMsg(ctx, sequence); err != nil {
		if _, again := stream.GetMsg(ctx, sequence); errors.Is(again, jetstream.ErrMsgNotFound) {
			return nil
		}
	}
	return err
}
