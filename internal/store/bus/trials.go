package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/kv"
)

// OpenTrial records that a classifier is about to read an event that may have crashed a classifier before.
// It returns how many earlier trials of that event were never closed.
func (b *Bus) OpenTrial(ctx context.Context, e Event) (unclosed int, err error) {
	stream, err := b.JS.Stream(ctx, Trials)
	if err != nil {
		return 0, err
	}
	subject := trialSubject(e)
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(subject))
	if err != nil {
		return 0, err
	}
	_, err = b.Publish(ctx, &nats.Msg{Subject: subject, Header: nats.Header{HeaderFormat: {fmt.Sprint(kv.Format)}}})
	return int(info.State.Subjects[subject]), err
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
