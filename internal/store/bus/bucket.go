package bus

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/group"
	"github.com/motlan/motlan/internal/store/kv"
)

// A Bucket is the name of a key-value bucket.
type Bucket string

// The buckets.
const (
	Runs     Bucket = "RUNS"
	Gates    Bucket = "GATES"
	Tokens   Bucket = "TOKENS"
	Alerts   Bucket = "ALERTS"
	Users    Bucket = "USERS"
	Sessions Bucket = "SESSIONS"
	// Meta holds what concerns the whole installation, such as the names that the rename guard compares.
	Meta Bucket = "META"
)

var buckets = []Bucket{Runs, Gates, Tokens, Alerts, Meta, Users, Sessions}

// PartsPrefix begins the keys in Runs that hold a part of a run, and not a run. No shop's name can begin like it.
const PartsPrefix = "_parts."

// SessionLife is how long a sign-in lasts.
const SessionLife = 30 * 24 * time.Hour

// maxAges names the buckets whose entries the server removes.
var maxAges = map[Bucket]time.Duration{Sessions: SessionLife}

// Stream names the stream that holds the bucket.
func (n Bucket) Stream() string { return "KV_" + string(n) }

// Subject is a key's subject in that stream.
func (n Bucket) Subject(key string) string { return "$KV." + string(n) + "." + key }

// streamConfig is what CreateKeyValue would make, except for AllowDirect: a direct read may be answered
// by a follower, and be stale.
func (n Bucket) streamConfig() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name: n.Stream(), Subjects: []string{n.Subject(">")},
		MaxMsgsPerSubject: 1, AllowRollup: true, DenyDelete: true, AllowDirect: false, MaxAge: maxAges[n],
	}
}

// Store opens a bucket, and waits for the end of an election if there is one.
func (b *Bus) Store(ctx context.Context, name Bucket) (kv.Store, error) {
	var bucket jetstream.KeyValue
	err := RetryTransient(ctx, zerolog.Nop(), func() (err error) {
		bucket, err = b.JS.KeyValue(ctx, string(name))
		if errors.Is(err, jetstream.ErrBucketNotFound) && b.Settings.Replicas > 1 {
			return fmt.Errorf("%w: %w", err, ErrReplicasBehind) // a node may not know yet of a bucket that was just made
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the bucket %s: %w", name, err)
	}
	return store{b, name, name.Stream(), bucket, b.groups[name.Stream()]}, nil
}

// changeMeta is kv.Table.Change for one record of META.
func changeMeta[R kv.Record](ctx context.Context, b *Bus, key string, edit func(R) bool) (record R, _ error) {
	meta, err := b.Store(ctx, Meta)
	if err == nil {
		record, _, err = kv.Table[R]{Store: meta}.Change(ctx, key, edit)
	}
	return record, err
}

// readMeta returns one record of META, which is blank if there is none.
func readMeta[R kv.Record](ctx context.Context, b *Bus, key string) (R, error) {
	return changeMeta(ctx, b, key, func(R) bool { return false })
}

type store struct {
	bus    *Bus
	name   Bucket
	stream string
	bucket jetstream.KeyValue
	group  *group.Group
}

func (s store) Get(ctx context.Context, key string) (kv.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	marks := s.bus.marks.Load()
	expected := marks.Revision(s.stream, s.name.Subject(key)) > 0
	entry, err := s.bucket.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		if expected { // the server also says so of a record that fails its checksum
			marks.Suspect()
		}
		return kv.Entry{}, kv.ErrNotFound
	}
	if err != nil {
		return kv.Entry{}, err
	}
	return kv.Entry{Key: key, Value: entry.Value(), Revision: entry.Revision()}, nil
}

func (s store) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if s.name == Runs && s.bus.ledgerLost.Load() {
		return 0, errLedgerLost
	}
	expected := strconv.FormatUint(revision, 10)
	msg := &nats.Msg{Subject: s.name.Subject(key), Header: nats.Header{jetstream.ExpectedLastSubjSeqHeader: {expected}}, Data: value}
	batches := s.group
	if s.bus.marks.Load().Revision(s.stream, msg.Subject) > revision {
		batches = nil // it will conflict, as each edit of an order does at first, and would fail a whole batch
	}
	ack, err := batches.Store(ctx, msg, key+"@"+expected, func() (ack group.Ack, err error) {
		ack.Sequence, err = s.swapAlone(ctx, key, value, revision)
		return ack, err
	})
	if err == nil {
		err = s.noteSwap(msg.Subject, revision, ack.Sequence)
	}
	return ack.Sequence, err
}

func (s store) swapAlone(ctx context.Context, key string, value []byte, revision uint64) (_ uint64, err error) {
	if revision == 0 {
		revision, err = s.bucket.Create(ctx, key, value)
	} else {
		revision, err = s.bucket.Update(ctx, key, value, revision)
	}
	if IsConflict(err) {
		return 0, kv.ErrConflict
	}
	return revision, err
}

func (s store) Watch(ctx context.Context, seen func(kv.Entry)) error {
	watcher, err := s.bucket.WatchAll(ctx, jetstream.IgnoreDeletes())
	if err != nil {
		return err
	}
	for entry := range watcher.Updates() { // closed when ctx ends
		if entry != nil {
			seen(kv.Entry{Key: entry.Key(), Value: entry.Value(), Revision: entry.Revision()})
		}
	}
	return ctx.Err()
}
