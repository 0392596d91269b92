// Package alertstore keeps the watchdogs' shared state in the ALERTS bucket, one pb.Memo for each key,
// and publishes the notices that follow from it.
//
// A decision and its notice cannot be written atomically. So the notice is first saved inside the memo, with the
// decision. Any watchdog that finds the notice there publishes it, and the stream drops copies by the notice's id.
package alertstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/mirror"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Store reads and writes the memos.
type Store struct {
	table kv.Table[*pb.Memo]
	all   *mirror.Mirror
	bus   *bus.Bus
	log   zerolog.Logger
}

// Open returns the installation's Store.
func Open(ctx context.Context, b *bus.Bus, log zerolog.Logger) (*Store, error) {
	store, err := b.Store(ctx, bus.Alerts)
	return &Store{kv.Table[*pb.Memo]{Store: store}, mirror.Of(b, bus.Alerts), b, log}, err
}

// An Entry is one revision of a memo.
type Entry struct {
	*pb.Memo
	key      string
	revision uint64
}

// Entries holds memos by key.
type Entries map[string]Entry

// Get returns a blank memo for a key that has none.
func (all Entries) Get(key string) Entry {
	if e, ok := all[key]; ok {
		return e
	}
	return Entry{Memo: &pb.Memo{}, key: key}
}

// Load reads every memo, and publishes the notices that a crash left unpublished.
func (s *Store) Load(ctx context.Context) (Entries, error) {
	all, err := s.read(ctx, "")
	for key, e := range all {
		if err := s.flush(ctx, &e); err != nil {
			s.log.Warn().Err(err).Msg("cannot publish a stored notice yet")
		}
		all[key] = e
	}
	return all, err
}

func (s *Store) read(ctx context.Context, prefix string) (Entries, error) {
	stored, err := s.all.Read(ctx)
	if err != nil {
		return nil, err
	}
	all := Entries{}
	for key, entry := range stored {
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		if record, err := s.table.Decode(entry); err != nil {
			s.log.Error().Err(err).Str("key", key).Msg("cannot read a record of the ALERTS bucket")
		} else {
			all[key] = Entry{record, key, entry.Revision}
		}
	}
	return all, nil
}

// Enqueue adds n to m's outbox. It is published after m is saved.
func Enqueue(m *pb.Memo, n *pb.Notice) {
	n.Id = rand.Text()
	m.Owed = append(m.Owed, n)
}

// Save stores e, unless another watchdog has changed the memo since e was read: that watchdog's facts are no older.
func (s *Store) Save(ctx context.Context, e Entry) (err error) {
	if e.revision, err = s.table.Swap(ctx, e.key, e.Memo, e.revision); errors.Is(err, kv.ErrConflict) {
		return nil
	} else if err != nil {
		return err
	}
	return s.flush(ctx, &e)
}

// Update applies edit to the newest revision, and again after each conflict. edit reports whether it changed the memo.
func (s *Store) Update(ctx context.Context, key string, edit func(*pb.Memo) bool) error {
	record, revision, err := s.table.Change(ctx, key, edit)
	if err != nil {
		return err
	}
	return s.flush(ctx, &Entry{record, key, revision})
}

// flush publishes the notices in e's outbox, and deletes e if nothing else is left in it.
func (s *Store) flush(ctx context.Context, e *Entry) error {
	pending := e.Owed
	for _, n := range pending {
		if err := s.Publish(ctx, n); err != nil {
			return err
		}
	}
	e.Owed = nil
	if revision := e.revision; revision != 0 && proto.Equal(e.Memo, &pb.Memo{Format: e.Format}) {
		e.revision = 0
		return s.bus.DeleteRevision(ctx, bus.Alerts, e.key, revision)
	}
	if len(pending) == 0 {
		return nil
	}
	revision, err := s.table.Swap(ctx, e.key, e.Memo, e.revision)
	if err == nil {
		e.revision = revision
	} else if errors.Is(err, kv.ErrConflict) {
		return nil // the watchdog that changed the memo flushes it
	}
	return err
}

// Publish queues a notice for its channels, or logs it if it has none. A second notice with its id is dropped.
func (s *Store) Publish(ctx context.Context, n *pb.Notice) error {
	if len(n.Channels) == 0 {
		s.log.Warn().Str("kind", n.Kind).Str("state", n.State).Str("shop", n.Shop).Str("notice", cmp.Or(n.Technical, n.Message)).
			Msg("nobody to tell; add a channel under notify")
	}
	if err := s.bus.PublishNotice(ctx, n); err != nil {
		return fmt.Errorf("cannot queue a notice: %w", err)
	}
	return nil
}
