package intake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

// eachRejection calls handle on a source's rejections, oldest first, and removes those for which it returns true.
func eachRejection(ctx context.Context, b *bus.Bus, shop, source string, handle func(Rejection) (bool, error)) error {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return err
	}
	last := stream.CachedInfo().State.LastSeq // a flood must not keep this going
	var failure error
	err = bus.Scan(ctx, stream, bus.RejectedSubject(shop, source), func(msg *jetstream.RawStreamMsg) bool {
		if msg.Sequence > last {
			return false
		}
		var done bool
		if done, failure = handle(rejectionFrom(msg)); done {
			_ = stream.DeleteMsg(ctx, msg.Sequence) // one that stays is a duplicate next time
		}
		return failure == nil
	})
	return cmp.Or(err, failure)
}

// ListRejections lists up to limit rejections, newest first and without their bodies. An empty shop or source
// means any. If before is not 0, only those with a lower sequence are listed.
func ListRejections(ctx context.Context, b *bus.Bus, shop, source string, before uint64, limit int) ([]Rejection, error) {
	const page = 500
	consumer, closeConsumer, err := browseRejected(ctx, b, cmp.Or(shop, "*"), cmp.Or(source, "*"), time.Unix(0, 0))
	if err != nil {
		return nil, err
	}
	defer closeConsumer()
	var found []Rejection
	for left := consumer.CachedInfo().NumPending; left > 0 && ctx.Err() == nil; left -= min(left, page) {
		batch, err := consumer.FetchNoWait(int(min(left, page)))
		if err != nil {
			return nil, err
		}
		for msg := range batch.Messages() {
			if meta, err := msg.Metadata(); err == nil && (before == 0 || meta.Sequence.Stream < before) {
				found = append(found, rejectionFrom(&jetstream.RawStreamMsg{
					Subject: msg.Subject(), Header: msg.Headers(), Sequence: meta.Sequence.Stream, Time: meta.Timestamp,
				}))
			}
		}
		if err := batch.Error(); err != nil {
			return nil, err
		}
		found = found[max(0, len(found)-limit):]
	}
	slices.Reverse(found)
	return found, ctx.Err()
}

// CountRejections counts a source's refusals since a time. Those that were verified again no longer count.
func CountRejections(ctx context.Context, b *bus.Bus, shop, source string, since time.Time) (int, error) {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return 0, err
	}
	// Most sources have none, and this is cheaper than a consumer.
	last, err := stream.GetLastMsgForSubject(ctx, bus.RejectedSubject(shop, source))
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && last.Time.Before(since) {
		return 0, nil
	}
	consumer, closeConsumer, err := browseRejected(ctx, b, shop, source, since)
	if err != nil {
		return 0, err
	}
	defer closeConsumer()
	return int(consumer.CachedInfo().NumPending), nil
}

func browseRejected(
	ctx context.Context, b *bus.Bus, shop, source string, since time.Time,
) (_ jetstream.Consumer, closeConsumer func(), _ error) {
	consumer, err := b.JS.CreateConsumer(ctx, bus.Rejected, jetstream.ConsumerConfig{
		FilterSubject: bus.RejectedSubject(shop, source), HeadersOnly: true, AckPolicy: jetstream.AckNonePolicy,
		DeliverPolicy: jetstream.DeliverByStartTimePolicy, OptStartTime: &since,
		MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	})
	return consumer, func() {
		_ = b.JS.DeleteConsumer(ctx, bus.Rejected, consumer.CachedInfo().Name) // else it expires
	}, err
}
