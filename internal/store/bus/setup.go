package bus

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/kv"
)

// formatKey, in each stream's metadata, holds the newest format that a release may have stored there.
const formatKey = "motlan.format"

// ErrHalfRestored says that the stream Restoring exists.
var ErrHalfRestored = errors.New("a restore of this installation has not finished; run `motlan restore` again")

// setUp creates and updates the streams, unless the store is not this release's to change. It only reads
// when the streams are already correct, so a service needs no right to change streams if another has it.
func (b *Bus) setUp(ctx context.Context, log zerolog.Logger) error {
	return RetryTransient(ctx, log, func() error {
		found, err := b.FindStreams(ctx)
		if err != nil {
			return err
		}
		if found[Restoring] != nil {
			return ErrHalfRestored
		}
		b.KeepReplicas(found, log)
		if err := b.recordAbsences(ctx, found); err != nil {
			return err
		}
		return b.applyStreams(ctx, found)
	})
}

// CreateMissingStreams creates the streams that a restore has not imported.
func (b *Bus) CreateMissingStreams(ctx context.Context, log zerolog.Logger) error {
	return RetryTransient(ctx, log, func() error {
		found, err := b.FindStreams(ctx)
		if err != nil {
			return err
		}
		b.MeasureSkew(ctx)
		return b.applyStreams(ctx, found)
	})
}

// FindStreams returns the streams that exist, by name. It refuses a newer release's.
func (b *Bus) FindStreams(ctx context.Context) (map[string]*jetstream.StreamInfo, error) {
	if enabled, _ := b.Conn.ConnectedServerJetStream(); !enabled && b.Conn.IsConnected() &&
		b.Conn.ConnectedClusterName() == "" {
		return nil, errors.New("the NATS server runs without JetStream; give its config a jetstream block")
	}
	found := map[string]*jetstream.StreamInfo{}
	for _, wanted := range append(b.Streams(), jetstream.StreamConfig{Name: Restoring}) {
		stream, err := b.JS.Stream(ctx, wanted.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("cannot read the stream %s: %w; is JetStream enabled, and are most servers up?",
				wanted.Name, err)
		}
		found[wanted.Name] = stream.CachedInfo()
		if format, _ := strconv.Atoi(stream.CachedInfo().Config.Metadata[formatKey]); format > kv.Format {
			return nil, fmt.Errorf("a newer Motlan wrote this store, in format %d, and this one reads up to %d; "+
				"nothing was changed: upgrade this one, or restore a backup that it made", format, kv.Format)
		}
	}
	return found, nil
}

// KeepReplicas stops one process with a wrong config from lowering the replicas of the whole installation.
func (b *Bus) KeepReplicas(found map[string]*jetstream.StreamInfo, log zerolog.Logger) {
	asked := b.Settings.Replicas
	for _, stream := range found {
		b.Settings.Replicas = max(b.Settings.Replicas, stream.Config.Replicas)
	}
	if asked < b.Settings.Replicas {
		log.Warn().Msgf("nats.replicas is %d, but the streams have %d and keep them; correct the config, "+
			"or lower every stream with `nats stream edit`", asked, b.Settings.Replicas)
	}
}

func (b *Bus) applyStreams(ctx context.Context, found map[string]*jetstream.StreamInfo) error {
	for _, wanted := range b.Streams() {
		if err := b.applyStream(ctx, found[wanted.Name], b.WithDefaults(wanted)); err != nil {
			return b.cannotSetUp(wanted.Name, err)
		}
	}
	return nil
}

func (b *Bus) cannotSetUp(stream string, err error) error {
	return fmt.Errorf("cannot set up the stream %s: %w; it needs JetStream with room on %d server(s), "+
		"and one service whose NATS user may create streams", stream, err, b.Settings.Replicas)
}

func (b *Bus) applyStream(ctx context.Context, have *jetstream.StreamInfo, wanted jetstream.StreamConfig) (err error) {
	if have != nil && wanted.Name == Jobs {
		wanted.Storage = have.Config.Storage // in memory, if this is another process's embedded server
	}
	if have != nil && b.embedded == nil {
		// Batches only save time, and a service that may not change streams must not wait for one that may.
		have.Config.AllowAtomicPublish = wanted.AllowAtomicPublish
	}
	if have == nil {
		_, err = b.JS.CreateStream(ctx, wanted)
	} else if !satisfies(have.Config, wanted) {
		wanted.Placement = have.Config.Placement // the operator sets this
		_, err = b.JS.UpdateStream(ctx, wanted)
	}
	return err
}

// WithDefaults adds what all streams share.
func (b *Bus) WithDefaults(c jetstream.StreamConfig) jetstream.StreamConfig {
	c.Storage, c.Discard, c.Replicas = jetstream.FileStorage, jetstream.DiscardNew, b.Settings.Replicas
	c.AllowAtomicPublish = slices.Contains(busyStreams, c.Name) && (b.embedded != nil || c.Replicas > 1)
	if c.Name == Jobs && b.JobsInMemory() {
		c.Storage = jetstream.MemoryStorage
	}
	c.Metadata = map[string]string{formatKey: strconv.Itoa(kv.Format)}
	return c
}

// satisfies reports whether a stream has each setting that wanted names, and none that would lose data.
// The server fills the others in.
func satisfies(have, wanted jetstream.StreamConfig) bool {
	if have.Storage != wanted.Storage || have.Retention != wanted.Retention || have.MaxAge != wanted.MaxAge ||
		have.AllowDirect != wanted.AllowDirect {
		return false
	}
	have.Metadata = maps.Clone(have.Metadata)
	maps.DeleteFunc(have.Metadata, func(key, _ string) bool { return key != formatKey })
	for field, value := range reflect.ValueOf(wanted).Fields() {
		actual := reflect.ValueOf(have).FieldByIndex(field.Index)
		if !value.IsZero() && !reflect.DeepEqual(value.Interface(), actual.Interface()) {
			return false
		}
	}
	return true
}
