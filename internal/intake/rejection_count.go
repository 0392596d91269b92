package intake

import (
	"context"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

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

// DiscardRejections removes all of a source's rejections.
func DiscardRejections(ctx context.Context, b *bus.Bus, shop, source string) error {
	stream, err := b.JS.Stream(ctx, bus.Rejected)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(bus.RejectedSubject(shop, source)))
}
