package bus

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/kv"
)

// consumerInfo is blank for a consumer that does not exist yet.
func (b *Bus) consumerInfo(ctx context.Context, stream, durable string) (jetstream.ConsumerInfo, error) {
	consumer, err := b.JS.Consumer(ctx, stream, durable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		return jetstream.ConsumerInfo{}, nil
	} else if err != nil {
		return jetstream.ConsumerInfo{}, err
	}
	return *consumer.CachedInfo(), nil
}

// Scan visits the messages that match filter, from a sequence on and one request each, until visit returns false.
func Scan(
	ctx context.Context, stream jetstream.Stream, filter string, from uint64, visit func(*jetstream.RawStreamMsg) bool,
) error {
	for {
		request, cancel := context.WithTimeout(ctx, requestTimeout)
		msg, err := stream.GetMsg(request, from, jetstream.WithGetMsgSubject(filter))
		cancel()
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		}
		if err != nil || !visit(msg) {
			return err
		}
		from = msg.Sequence + 1
	}
}

// Entries reads, by key, those entries of a small bucket whose keys match a pattern such as "alert.>".
func (b *Bus) Entries(ctx context.Context, bucket Bucket, pattern string) (map[string]kv.Entry, error) {
	stream, err := b.JS.Stream(ctx, bucket.Stream())
	if err != nil {
		return nil, err
	}
	entries := map[string]kv.Entry{}
	return entries, Scan(ctx, stream, bucket.Subject(pattern), 1, func(msg *jetstream.RawStreamMsg) bool {
		if key := strings.TrimPrefix(msg.Subject, bucket.Subject("")); len(msg.Data) > 0 { // else deleted by hand
			entries[key] = kv.Entry{Key: key, Value: msg.Data, Revision: msg.Sequence}
		}
		return true
	})
}

// Keys lists the keys of a bucket that match a pattern, some of them twice. It costs no more for the keys that do not.
func (b *Bus) Keys(ctx context.Context, bucket Bucket, pattern string) (keys []string, _ error) {
	err := b.eachSubject(ctx, bucket.Stream(), bucket.Subject(pattern), func(subject string) {
		keys = append(keys, strings.TrimPrefix(subject, bucket.Subject("")))
	})
	return keys, err
}
