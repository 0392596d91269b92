package backup

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/bus"
)

// beginRestore removes every stream of an installation that is stopped, and is empty or half restored.
// Nothing starts on it until the stream RESTORING is deleted.
func beginRestore(ctx context.Context, b *bus.Bus, log zerolog.Logger) error {
	if inUse, err := b.InUse(); err != nil {
		return err
	} else if inUse {
		return errors.New("another Motlan is using this NATS server; stop every service first")
	}
	if err := b.MarkInUse(); err != nil {
		return err
	}
	return bus.RetryTransient(ctx, log, func() error {
		found, err := b.FindStreams(ctx)
		if err != nil {
			return err
		}
		if err := mustBeEmpty(found); err != nil {
			return err
		}
		b.KeepReplicas(found, log)
		if found[bus.Restoring] == nil {
			marker := jetstream.StreamConfig{Name: bus.Restoring, Subjects: []string{"motlan.restoring"}}
			if _, err := b.JS.CreateStream(ctx, b.WithDefaults(marker)); err != nil {
				return fmt.Errorf("cannot create a stream with %d replica(s): %w", b.Settings.Replicas, err)
			}
		}
		delete(found, bus.Restoring)
		for name := range found {
			if err := deleteStream(ctx, b, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func deleteStream(ctx context.Context, b *bus.Bus, name string) error {
	if err := b.JS.DeleteStream(ctx, name); !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

func mustBeEmpty(found map[string]*jetstream.StreamInfo) error {
	for _, name := range []string{bus.Events, bus.Runs.Stream()} {
		if found[bus.Restoring] == nil && found[name] != nil && found[name].State.Msgs > 0 {
			return errors.New("this installation is not empty, and a restore would lose its events and runs; " +
				"move data_dir aside, or use an empty cluster")
		}
	}
	return nil
}
