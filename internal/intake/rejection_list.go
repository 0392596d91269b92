package intake

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

// ListRejections lists up to limit rejections, newest first and without their bodies. Nil shops or an empty source
// means any. If before is not 0, only those with a lower sequence are listed.
func ListRejections(ctx context.Context, b *bus.Bus, shops []string, source string, before uint64, limit int) ([]Rejection, error) {
	const page = 500
	shop := "*"
	if len(shops) == 1 {
		shop = shops[0]
	}
	consumer, closeConsumer, err := browseRejected(ctx, b, shop, cmp.Or(source, "*"), time.Unix(0, 0))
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
				if r := rejectionFrom(bus.AsStored(msg, meta)); shops == nil || slices.Contains(shops, r.Shop) {
					found = append(found, r)
				}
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

// KeptRejections counts the rejections that are kept, by a shop's stored name and then by source, in one request.
func KeptRejections(ctx context.Context, b *bus.Bus) (map[string]map[string]int, error) {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil || stream.CachedInfo().State.Msgs == 0 {
		return nil, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(bus.RejectedSubject("*", "*")))
	if err != nil {
		return nil, err
	}
	counts := map[string]map[string]int{}
	for subject, count := range info.State.Subjects {
		tokens := strings.Split(subject, ".")
		if counts[tokens[2]] == nil {
			counts[tokens[2]] = map[string]int{}
		}
		counts[tokens[2]][tokens[3]] = int(count)
	}
	return counts, nil
}

// LastRejection returns a source's newest, or fails with jetstream.ErrMsgNotFound.
func LastRejection(ctx context.Context, b *bus.Bus, shop, source string) (Rejection, error) {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return Rejection{}, err
	}
	msg, err := stream.GetLastMsgForSubject(ctx, bus.RejectedSubject(shop, source))
	if err != nil {
		return Rejection{}, err
	}
	return rejectionFrom(msg), nil
}
