package backup

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats-server/v2/server/archive"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// A server that syncs each message must get through a block, and so through a chunk, within five seconds.
	importBlock = 64 << 10
	importChunk = 8 << 10
	// importTimeout allows for the end of an import, when the server rebuilds the dedup window.
	importTimeout = 5 * time.Minute
	// chunkTimeout is well past the server's five seconds. A chunk that arrives just as it gives up is never answered.
	chunkTimeout = 15 * time.Second
	// A stream that the server gave up is tried again after importPause, in which the server cleans up.
	maxImportTries = 5
	importPause    = time.Second
)

// A streamInfo is everything about a stream except its messages.
type streamInfo struct {
	Name string `json:"name"`
	// First is the sequence of its oldest message, or 0. Last is the newest that it has ever assigned.
	First   uint64   `json:"first"`
	Last    uint64   `json:"last"`
	Cursors []cursor `json:"cursors,omitempty"`
}

// importStream creates a stream with these messages. It sends them to the server as a snapshot, the one way
// to keep their sequences and times, which runs and verdicts refer to.
func importStream(ctx context.Context, b *bus.Bus, info streamInfo, messages iter.Seq2[message, error]) error {
	var request struct {
		Config jetstream.StreamConfig `json:"config"`
	}
	for _, stream := range b.Streams() {
		if stream.Name == info.Name {
			request.Config = b.WithDefaults(stream)
		}
	}
	data, err := json.Marshal(request)
	if err != nil {
		return err
	}
	subject, err := importRequest(ctx, b, fmt.Sprintf(server.JSApiStreamRestoreT, info.Name), data)
	if err != nil {
		return err
	}
	chunks := bufio.NewWriterSize(chunkSender{ctx, b, subject}, importChunk)
	if err := errors.Join(writeSnapshot(chunks, info, messages), chunks.Flush()); err != nil {
		return err
	}
	if _, err := importRequest(ctx, b, subject, nil); err != nil {
		return err
	}
	return bus.RetryTransient(ctx, zerolog.Nop(), func() error { return replicated(ctx, b, info) })
}

// serverGaveUp reports whether an import may have failed because the server saw no progress for five seconds,
// as happens on a busy machine. After that nobody answers a chunk. While the server is still cleaning up, it
// answers a chunk with a general error, and refuses a new import of the same name.
func serverGaveUp(err error) bool {
	if answer, ok := errors.AsType[*server.ApiError](err); ok {
		return server.IsNatsErr(answer, server.JSStreamRestoreErrF, server.JSStreamNameExistRestoreFailedErr)
	}
	return errors.Is(err, nats.ErrNoResponders) || errors.Is(err, errChunkUnanswered)
}

// importRequest returns the subject that the answer names for the chunks, if it names one.
func importRequest(ctx context.Context, b *bus.Bus, subject string, data []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, importTimeout)
	defer cancel()
	reply, err := b.Conn.RequestWithContext(ctx, subject, data)
	if err != nil || len(reply.Data) == 0 {
		return "", err
	}
	var answer server.JSApiStreamRestoreResponse
	if err := json.Unmarshal(reply.Data, &answer); err != nil {
		return "", err
	}
	return answer.DeliverSubject, answer.ToError()
}

var errChunkUnanswered = errors.New("the server did not answer a part of the stream")

type chunkSender struct {
	ctx     context.Context
	bus     *bus.Bus
	subject string
}

func (s chunkSender) Write(data []byte) (sent int, err error) {
	for sent < len(data) && err == nil {
		chunk := data[sent:min(sent+importChunk, len(data))]
		ctx, cancel := context.WithTimeout(s.ctx, chunkTimeout)
		_, err = importRequest(ctx, s.bus, s.subject, chunk)
		if cancel(); errors.Is(err, context.DeadlineExceeded) && s.ctx.Err() == nil {
			err = errChunkUnanswered
		}
		sent += len(chunk)
	}
	return sent, err
}

// writeSnapshot writes what the server's RestoreStreamV2 reads: the state, the consumers, the messages, an end.
func writeSnapshot(w io.Writer, info streamInfo, messages iter.Seq2[message, error]) error {
	packed := s2.NewWriter(w, s2.WriterBlockSize(importBlock), s2.WriterConcurrency(1))
	snapshot := archive.NewWriter(packed)
	state := server.StreamState{FirstSeq: info.First, LastSeq: info.Last, Consumers: len(info.Cursors)}
	if state.FirstSeq == 0 {
		state.FirstSeq = info.Last + 1
	}
	if err := writeJSONEntry(snapshot, "state.json", state); err != nil {
		return err
	}
	for _, cursor := range info.Cursors {
		cursor.Config.Replicas = 0 // as many as the stream
		floor := server.SequencePair{Consumer: cursor.Floor, Stream: cursor.Floor}
		err := writeJSONEntry(snapshot, "consumers/"+cursor.Config.Durable, struct {
			Config jetstream.ConsumerConfig `json:"config"`
			State  server.ConsumerState     `json:"state"`
		}{cursor.Config, server.ConsumerState{Delivered: floor, AckFloor: floor}})
		if err != nil {
			return err
		}
	}
	for m, err := range messages {
		if err == nil {
			entry := archive.Header{Name: m.Subject, Sequence: m.Sequence, Timestamp: m.Time.UnixNano()}
			err = writeEntry(snapshot, entry, m.Header, m.Data)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(snapshot.WriteHeader(&archive.Header{}), snapshot.Close(), packed.Close())
}

func writeJSONEntry[T any](snapshot *archive.Writer, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return writeEntry(snapshot, archive.Header{Name: name}, nil, data)
}

func writeEntry(snapshot *archive.Writer, entry archive.Header, header, data []byte) error {
	entry.HeaderSize, entry.PayloadSize = int64(len(header)), int64(len(data))
	if err := snapshot.WriteHeader(&entry); err != nil {
		return err
	}
	_, err := snapshot.Write(slices.Concat(header, data))
	return err
}

// replicated reports bus.ErrReplicasBehind until every replica has an imported stream. Only its leader got the snapshot.
func replicated(ctx context.Context, b *bus.Bus, info streamInfo) error {
	stream, err := b.JS.Stream(ctx, info.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && !current(b, stream.CachedInfo().Cluster) {
		return bus.ErrReplicasBehind
	} else if err != nil {
		return err
	}
	for _, cursor := range info.Cursors {
		consumer, err := stream.Consumer(ctx, cursor.Config.Durable)
		if errors.Is(err, jetstream.ErrConsumerNotFound) || err == nil && !current(b, consumer.CachedInfo().Cluster) {
			return bus.ErrReplicasBehind
		} else if err != nil {
			return err
		}
	}
	return nil
}

func current(b *bus.Bus, cluster *jetstream.ClusterInfo) bool {
	if b.Settings.Replicas == 1 {
		return true
	}
	if cluster == nil || cluster.Leader == "" {
		return false
	}
	current := 1
	for _, follower := range cluster.Replicas {
		if follower.Current && follower.Lag == 0 {
			current++
		}
	}
	return current >= b.Settings.Replicas
}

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
		if err := b.ForgetMarks(); err != nil {
			return err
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
