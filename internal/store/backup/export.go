package backup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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

// export copies the consumers' positions first, then the streams, then the buckets. So whatever a consumer
// has finished according to the backup is in its ledger, and at worst an event is classified once more.
func export(ctx context.Context, b *bus.Bus, shop *Shop, out *json.Encoder) (receipt Receipt, err error) {
	found, err := findWholeStore(ctx, b)
	if err != nil {
		return receipt, err
	}
	receipt.TakenAt = b.Now()
	var infos []streamInfo
	for _, name := range durableStreams(b) {
		if found[name] != nil { // else it came with a release that has not started yet
			cursors, err := listConsumers(ctx, b, name)
			if err != nil {
				return receipt, fmt.Errorf("cannot list the consumers of %s: %w", name, err)
			}
			infos = append(infos, streamInfo{Name: name, Cursors: shop.cursors(cursors)})
		}
	}
	if err := out.Encode(line{Head: shop.head(receipt.TakenAt)}); err != nil {
		return receipt, err
	}
	for i := range infos {
		count, err := exportStream(ctx, b, shop, &infos[i], out)
		if err != nil {
			return receipt, fmt.Errorf("cannot copy the stream %s: %w", infos[i].Name, err)
		}
		if infos[i].Name == bus.Events {
			receipt.Events = count
		}
	}
	// The ledger may name events that came after theirs were copied. Those sequences must never be used again.
	if found, err = findWholeStore(ctx, b); err != nil {
		return receipt, err
	}
	for i, info := range infos {
		if now := found[info.Name]; now != nil {
			infos[i].Last = max(info.Last, now.State.LastSeq)
		}
	}
	return receipt, out.Encode(line{Streams: infos})
}

func exportStream(ctx context.Context, b *bus.Bus, shop *Shop, info *streamInfo, out *json.Encoder) (count int, err error) {
	if err := out.Encode(line{Stream: info.Name}); err != nil {
		return 0, err
	}
	err = walk(ctx, b, info.Name, func(m message) error {
		if kept, err := shop.narrow(&m); err != nil || !kept {
			return err
		}
		info.First, info.Last = cmp.Or(info.First, m.Sequence), m.Sequence
		count++
		return out.Encode(line{Message: &m})
	})
	return count, err
}
