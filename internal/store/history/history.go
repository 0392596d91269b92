// Package history stores and lists who did what: reloads, pauses, decisions, searches by buyer and changes to users.
package history

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// The kinds of entry. Each is bounded by itself, so that a bulk decision cannot push a pause out.
const (
	Reload   = "reload"
	Pause    = "pause"
	Decision = "decision"
	Search   = "search"
	User     = "user"
)

// Installation stands for the shop in an entry that is no one shop's. No shop can have this name.
const Installation = "_"

// A Topic is a shop's stored name and a kind. To List, either may be "*".
type Topic struct{ Shop, Kind string }

func (t Topic) subject() string { return bus.HistorySubject(t.Shop, t.Kind) }

// An Entry is one that is stored.
type Entry struct {
	*pb.HistoryEntry
	Topic
	Sequence uint64
}

// Add stores an entry, with the present time.
func Add(ctx context.Context, b *bus.Bus, t Topic, e *pb.HistoryEntry) error {
	e.At = timestamppb.New(b.Now())
	data, err := kv.Marshal(e)
	if err == nil {
		_, err = b.Publish(ctx, &nats.Msg{Subject: t.subject(), Data: data})
	}
	return err
}

// List returns the newest entries of some topics, which must not overlap, newest first. If before is not 0, it lists
// only those with a lower sequence. A stream can only be read forward, so it goes back in spans that grow.
func List(ctx context.Context, b *bus.Bus, topics []Topic, before uint64, limit int) (entries []Entry, _ error) {
	stream, err := b.JS.Stream(ctx, bus.History)
	if err != nil || len(topics) == 0 {
		return nil, err
	}
	state := stream.CachedInfo().State
	if before == 0 || before > state.LastSeq {
		before = state.LastSeq + 1
	}
	for span := uint64(limit); len(entries) < limit && before > max(state.FirstSeq, 1); span *= 4 {
		from := before - min(span, before-1)
		found, err := read(ctx, stream, topics, from, before)
		if err != nil {
			return nil, err
		}
		slices.Reverse(found)
		entries, before = append(entries, found...), from
	}
	return entries[:min(len(entries), limit)], nil
}

// read returns the entries with a sequence in [from, before), oldest first.
func read(ctx context.Context, stream jetstream.Stream, topics []Topic, from, before uint64) (entries []Entry, _ error) {
	const batchSize = 100
	wanted := jetstream.ConsumerConfig{
		AckPolicy: jetstream.AckNonePolicy, DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: from,
		MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
	}
	for _, t := range topics {
		wanted.FilterSubjects = append(wanted.FilterSubjects, t.subject())
	}
	consumer, err := stream.CreateConsumer(ctx, wanted)
	if err != nil {
		return nil, err
	}
	defer func() { _ = stream.DeleteConsumer(ctx, consumer.CachedInfo().Name) }() // else it expires
	for left := consumer.CachedInfo().NumPending; left > 0 && ctx.Err() == nil; left -= min(left, batchSize) {
		batch, err := consumer.FetchNoWait(int(min(left, batchSize)))
		if err != nil {
			return nil, err
		}
		for msg := range batch.Messages() {
			e, err := entryOf(msg)
			if err != nil || e.Sequence >= before {
				return entries, err
			}
			entries = append(entries, e)
		}
		if err := batch.Error(); err != nil {
			return nil, err
		}
	}
	return entries, ctx.Err()
}

func entryOf(msg jetstream.Msg) (Entry, error) {
	meta, err := msg.Metadata()
	if err != nil {
		return Entry{}, err
	}
	tokens := strings.Split(msg.Subject(), ".")
	e := Entry{new(pb.HistoryEntry), Topic{tokens[2], tokens[3]}, meta.Sequence.Stream}
	return e, kv.Unmarshal(msg.Data(), e.HistoryEntry)
}

// last is empty if the topic has no entry.
func last(ctx context.Context, b *bus.Bus, t Topic) (*pb.HistoryEntry, error) {
	e := new(pb.HistoryEntry)
	stream, err := b.JS.Stream(ctx, bus.History)
	if err != nil {
		return e, err
	}
	msg, err := stream.GetLastMsgForSubject(ctx, t.subject())
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return e, nil
	} else if err != nil {
		return e, err
	}
	return e, kv.Unmarshal(msg.Data, e)
}
