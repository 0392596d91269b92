package move

import (
	"cmp"
	"context"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

// deliveryWait is how long a scan waits for its consumer before it goes on from the leader.
const deliveryWait = 5 * time.Second

// scan visits this installation's messages under a subject, oldest first. A bucket's key that changes meanwhile moves to
// the end, so the scan goes on until the leader has nothing newer. In EVENTS it ends with what was there at the call.
func (m *mover) scan(ctx context.Context, name, subject string, visit func(*jetstream.RawStreamMsg) error) error {
	stream, err := m.bus.JS.Stream(ctx, name)
	if err != nil {
		return err
	}
	var at uint64
	var failure error
	last := stream.CachedInfo().State.LastSeq
	take := func(msg *jetstream.RawStreamMsg) (more bool) {
		if name == bus.Events && msg.Sequence > last {
			return false
		}
		at, failure = msg.Sequence, visit(msg)
		return failure == nil
	}
	if err := m.deliver(ctx, stream, subject, take); err != nil || failure != nil {
		return cmp.Or(failure, err)
	}
	err = bus.Scan(ctx, stream, subject, at+1, take)
	return cmp.Or(failure, err)
}

// deliver passes take the messages that a consumer gets, which saves a request for each. It may end early.
func (m *mover) deliver(ctx context.Context, stream jetstream.Stream, subject string, take func(*jetstream.RawStreamMsg) bool) error {
	consumer, err := stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		FilterSubjects: []string{subject}, InactiveThreshold: time.Minute, MaxResetAttempts: 5,
	})
	if err != nil || consumer.CachedInfo().NumPending == 0 {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(m.bus.MaxDelivery()))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for ctx.Err() == nil {
		msg, stalled := messages.Next(jetstream.NextMaxWait(deliveryWait))
		if stalled != nil {
			break
		}
		meta, err := msg.Metadata()
		if err != nil || !take(bus.AsStored(msg, meta)) || meta.NumPending == 0 {
			return err
		}
	}
	return ctx.Err()
}
