package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/kv"
)

// UnclosedTrials counts an event's trials that were opened and never closed.
func (b *Bus) UnclosedTrials(ctx context.Context, e Event) (int, error) {
	stream, err := b.JS.Stream(ctx, Trials)
	if err != nil {
		return 0, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(trialSubject(e)))
	if err != nil {
		return 0, err
	}
	return int(info.State.Subjects[trialSubject(e)]), nil
}

// OpenTrial records that a classifier is about to read an event that may have crashed a classifier before.
func (b *Bus) OpenTrial(ctx context.Context, e Event) error {
	_, err := b.Publish(ctx, &nats.Msg{Subject: trialSubject(e), Header: nats.Header{HeaderFormat: {fmt.Sprint(kv.Format)}}})
	return err
}

// CloseTrials records that a classifier has read the event without crashing.
func (b *Bus) CloseTrials(ctx context.Context, e Event) error {
	stream, err := b.JS.Stream(ctx, Trials)
	if err != nil {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(trialSubject(e)))
}

func trialSubject(e Event) string { return fmt.Sprint("motlan.trials.", e.Sequence) }
