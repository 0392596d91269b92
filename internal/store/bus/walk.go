package bus

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// walkIdle is how long a walk waits for a delivery before it asks the leader whether any is to come.
const walkIdle = time.Second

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
	last, bucket := stream.CachedInfo().State.LastSeq, isBucket(name)
	if stream.CachedInfo().State.Msgs == 0 {
		return nil
	}
	from := jetstream.OrderedConsumerConfig{HeadersOnly: headersOnly, InactiveThreshold: time.Minute, MaxResetAttempts: 5}
	if after > 0 {
		from.DeliverPolicy, from.OptStartSeq = jetstream.DeliverByStartSequencePolicy, after+1
	}
	consumer, err := stream.OrderedConsumer(ctx, from)
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(int(b.Conn.MaxPayload()) + 4096))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for at, lastDelivery := after, time.Now(); bucket || at < last; {
		msg, drained, err := nextMessage(messages)
		if msg != nil && msg.Sequence > at {
			at, lastDelivery, err = msg.Sequence, time.Now(), visit(msg)
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		if !drained {
			continue
		}
		if _, err := stream.GetMsg(ctx, at+1, jetstream.WithGetMsgSubject(">")); errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		} else if time.Since(lastDelivery) > ClusterTimeout {
			return errors.Join(errors.New("NATS has stopped delivering"), err)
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
