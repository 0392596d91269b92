package backup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

// A message is a message as its stream stores it.
type message struct {
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	Subject  string    `json:"subject"`
	Header   []byte    `json:"header,omitempty"`
	Data     []byte    `json:"data,omitempty"`
}

// A cursor is a durable consumer, and the sequence up to which it has acknowledged everything.
type cursor struct {
	Config jetstream.ConsumerConfig `json:"config"`
	Floor  uint64                   `json:"floor"`
}

// durableStreams names the streams that a backup keeps, buckets last. JOBS follows from the ledger.
func durableStreams(b *bus.Bus) (names []string) {
	for _, stream := range b.Streams() {
		if stream.Name != bus.Jobs {
			names = append(names, stream.Name)
		}
	}
	return names
}

// A backup would hold neither what is lost nor the doubts that make up for it.
var errDamagedStore = errors.New("the store is damaged; start Motlan, which deals with that, and then back up")

// findWholeStore makes sure that there is a whole store of a known format, and reports which streams it has.
func findWholeStore(ctx context.Context, b *bus.Bus) (map[string]*jetstream.StreamInfo, error) {
	found, err := b.FindStreams(ctx)
	switch {
	case err != nil:
		return nil, err
	case found[bus.Restoring] != nil:
		return nil, bus.ErrHalfRestored
	case b.HasPendingLoss():
		return nil, errDamagedStore
	case found[bus.Runs.Stream()] == nil:
		return nil, errors.New("no Motlan has run on this NATS server; check nats.url")
	}
	b.MeasureSkew(ctx)
	return found, nil
}

// listConsumers lists a stream's durable consumers.
func listConsumers(ctx context.Context, b *bus.Bus, name string) (cursors []cursor, err error) {
	stream, err := b.JS.Stream(ctx, name)
	if err != nil {
		return nil, err
	}
	// One by one, since a cluster leaves a slow consumer out of the whole list without an error.
	names := stream.ConsumerNames(ctx)
	for name := range names.Name() {
		consumer, failure := stream.Consumer(ctx, name)
		if failure == nil && consumer.CachedInfo().Config.Durable != "" {
			cursors = append(cursors, cursor{consumer.CachedInfo().Config, consumer.CachedInfo().AckFloor.Stream})
		} else if !errors.Is(failure, jetstream.ErrConsumerNotFound) && !errors.Is(failure, jetstream.ErrNotPullConsumer) {
			err = cmp.Or(err, failure)
		}
	}
	return cursors, cmp.Or(err, names.Err())
}

// walk is Bus.Walk, with each message as a backup keeps it.
func walk(ctx context.Context, b *bus.Bus, name string, visit func(message) error) error {
	return b.Walk(ctx, name, func(m *jetstream.RawStreamMsg) error {
		return visit(message{m.Sequence, m.Time, m.Subject, wireHeader(m.Header), m.Data})
	})
}

// wireHeader leaves out what a message kept from its batch, which means nothing in another store.
func wireHeader(header nats.Header) []byte {
	for _, name := range []string{server.JSBatchId, server.JSBatchSeq, server.JSBatchCommit} {
		header.Del(name)
	}
	if len(header) == 0 {
		return nil
	}
	wire := bytes.NewBufferString("NATS/1.0\r\n")
	for name, values := range header {
		for _, value := range values {
			fmt.Fprintf(wire, "%s: %s\r\n", name, value)
		}
	}
	return append(wire.Bytes(), "\r\n"...)
}
