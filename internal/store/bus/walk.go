package bus

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// walkIdle is how long a walk waits for a delivery before it asks the leader whether any is to come.
	walkIdle = time.Second
	// walkStall is how long it waits for one that is to come, before it takes another consumer.
	walkStall = 5 * time.Second
)

// Walk visits, oldest first, every message that a stream has at the call, unless it is trimmed meanwhile.
//
// A bucket's key that changes during the walk moves to the stream's end, which is why the server's own
// snapshot can miss it. So a bucket is followed until its leader has nothing newer, and a key may come twice.
func (b *Bus) Walk(ctx context.Context, name string, visit func(*jetstream.RawStreamMsg) error) error {
	return b.walk(ctx, name, 0, false, visit)
}

func (b *Bus) walk(ctx context.Context, name string, after uint64, headersOnly bool, visit func(*jetstream.RawStreamMsg) error) error {
	stream, err := b.JS.Stream(ctx, name)
	if err != nil {
		return err
	}
	w := walker{stream: stream, at: after, last: stream.CachedInfo().State.LastSeq, bucket: isBucket(name), visit: visit}
	// The leader gives the first message, and the one at which a consumer stalls: on a cluster, a consumer may be
	// placed on a replica that is behind.
	for w.hasMore() {
		next, err := w.nextOfLeader(ctx)
		if next == nil {
			return err
		}
		if headersOnly {
			next.Data = nil
		}
		if w.at, err = next.Sequence, visit(next); err == nil && w.hasMore() {
			err = w.consume(ctx, headersOnly, b.MaxDelivery())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A walker has visited the messages up to at.
type walker struct {
	stream   jetstream.Stream
	at, last uint64
	bucket   bool
	visit    func(*jetstream.RawStreamMsg) error
}

func (w *walker) hasMore() bool { return w.bucket || w.at < w.last }

// nextOfLeader returns nil if the leader has no more.
func (w *walker) nextOfLeader(ctx context.Context) (*jetstream.RawStreamMsg, error) {
	next, err := w.stream.GetMsg(ctx, w.at+1, jetstream.WithGetMsgSubject(">"))
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	return next, err
}

// consume visits messages until there are no more, or its consumer has stalled.
func (w *walker) consume(ctx context.Context, headersOnly bool, maxBytes int) error {
	if next, err := w.nextOfLeader(ctx); next == nil {
		return err
	}
	consumer, err := w.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: w.at + 1, HeadersOnly: headersOnly,
		InactiveThreshold: time.Minute, MaxResetAttempts: 5,
	})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(maxBytes))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for lastDelivery := time.Now(); w.hasMore(); {
		msg, drained, err := nextMessage(messages)
		if msg != nil && msg.Sequence > w.at {
			w.at, err = msg.Sequence, w.visit(msg)
			lastDelivery = time.Now()
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if !drained {
			continue
		}
		if next, err := w.nextOfLeader(ctx); next == nil || time.Since(lastDelivery) > walkStall {
			return err
		}
	}
	return nil
}

// nextMessage returns no message if none comes soon. drained is the consumer's guess that none is left.
func nextMessage(messages jetstream.MessagesContext) (_ *jetstream.RawStreamMsg, drained bool, err error) {
	msg, err := messages.Next(jetstream.NextMaxWait(walkIdle))
	if errors.Is(err, nats.ErrTimeout) {
		return nil, true, nil
	} else if err != nil {
		return nil, false, err
	}
	meta, err := msg.Metadata()
	if err != nil {
		return nil, false, err
	}
	return AsStored(msg, meta), meta.NumPending == 0, nil
}

func isBucket(stream string) bool { return strings.HasPrefix(stream, Bucket("").Stream()) }
