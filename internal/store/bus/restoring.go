package bus

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
)

const (
	// restoring names an empty stream that exists from the first change of a restore to its last.
	restoring       = "RESTORING"
	rollCallSubject = "motlan.control.rollcall"
)

var errHalfRestored = errors.New("a restore of this installation has not finished; run `motlan restore` again")

// AnswerRollCall lets a restore know that this process is using the installation, until Close.
func (b *Bus) AnswerRollCall() error {
	_, err := b.Conn.Subscribe(rollCallSubject, func(msg *nats.Msg) { _ = msg.Respond(nil) })
	return err
}

// BeginRestore removes every stream of an installation that is stopped, and is empty or half restored.
// Nothing starts on it until EndRestore.
func (b *Bus) BeginRestore(ctx context.Context, log zerolog.Logger) error {
	if _, err := b.Conn.Request(rollCallSubject, nil, requestTimeout); err == nil || errors.Is(err, nats.ErrTimeout) {
		return errors.New("another Motlan is using this NATS server; stop every service first")
	} else if !errors.Is(err, nats.ErrNoResponders) {
		return err
	}
	if err := b.AnswerRollCall(); err != nil {
		return err
	}
	return RetryTransient(ctx, log, func() error {
		found, err := b.survey(ctx)
		if err != nil {
			return err
		}
		if err := mustBeEmpty(found); err != nil {
			return err
		}
		b.keepReplicas(found, log)
		if found[restoring] == nil {
			marker := jetstream.StreamConfig{Name: restoring, Subjects: []string{"motlan.restoring"}}
			if _, err := b.JS.CreateStream(ctx, b.complete(marker)); err != nil {
				return fmt.Errorf("cannot create a stream with %d replica(s): %w", b.Settings.Replicas, err)
			}
		}
		delete(found, restoring)
		for name := range found {
			if err := b.JS.DeleteStream(ctx, name); err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
				return err
			}
		}
		return nil
	})
}

func mustBeEmpty(found map[string]*jetstream.StreamInfo) error {
	for _, name := range []string{Events, Runs.Stream()} {
		if found[restoring] == nil && found[name] != nil && found[name].State.Msgs > 0 {
			return errors.New("this installation is not empty, and a restore would lose its events and runs; " +
				"move data_dir aside, or use an empty cluster")
		}
	}
	return nil
}

// CreateRest creates the streams that a restore has not imported.
func (b *Bus) CreateRest(ctx context.Context, log zerolog.Logger) error {
	return RetryTransient(ctx, log, func() error {
		found, err := b.survey(ctx)
		if err != nil {
			return err
		}
		b.measureSkew(ctx)
		return b.conform(ctx, found)
	})
}

// EndRestore lets the installation start.
func (b *Bus) EndRestore(ctx context.Context) error { return b.JS.DeleteStream(ctx, restoring) }
