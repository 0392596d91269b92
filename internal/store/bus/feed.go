package bus

import (
	"context"

	"github.com/nats-io/nats.go/jetstream"
)

// Classifier names the one durable consumer of EVENTS. Nothing above its ack floor may be trimmed.
const Classifier = "classifier"

// A Delivery is an event as its consumer receives it, for the first time or again.
type Delivery struct {
	Event Event
	// Count starts from 1.
	Count int
	Receipt
}

// Place says where the event is stored.
func (e Event) Place() Place { return Place{e.Sequence, e.ReceivedAt.UnixNano()} }

// A Feed delivers the events that are not yet classified.
type Feed struct{ bus *Bus }

// Feed creates or updates the classifier's consumer.
func (b *Bus) Feed(ctx context.Context) (Feed, error) {
	_, err := b.JS.CreateOrUpdateConsumer(ctx, Events, jetstream.ConsumerConfig{
		Durable: Classifier, AckPolicy: jetstream.AckExplicitPolicy,
		AckWait: b.Settings.AckWait.Duration, MaxDeliver: -1, MaxAckPending: MaxAhead,
	})
	return Feed{b}, err
}

// Classified returns the sequence up to which every event has been classified.
func (b *Bus) Classified(ctx context.Context) (uint64, error) {
	info, err := b.consumerInfo(ctx, Events, Classifier)
	return info.AckFloor.Stream, err
}

// ClassifiedThrough reports whether every event up to a sequence has been classified.
func (b *Bus) ClassifiedThrough(ctx context.Context, sequence uint64) (bool, error) {
	info, err := b.consumerInfo(ctx, Events, Classifier)
	// A restore may skip sequences, which the floor then never reaches.
	idle := info.Name != "" && info.NumPending == 0 && info.NumAckPending == 0
	return info.AckFloor.Stream >= sequence || idle, err
}
