// Package alertstore keeps what the watchdogs remember, in the ALERTS bucket, and posts the notices that follow from it.
//
// A decision and its notice cannot be written atomically. So the notice is stored with the decision first, as
// owed, under an id by which the outbox drops copies; whoever finds it there posts it.
package alertstore

import (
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

// A Book is the installation's memos.
type Book struct {
	table kv.Table[*pb.Memo]
	all   *mirror.Mirror
	bus   *bus.Bus
	log   zerolog.Logger
}

// Open returns the installation's book.
func Open(ctx context.Context, b *bus.Bus, log zerolog.Logger) (*Book, error) {
	store, err := b.Store(ctx, bus.Alerts)
	return &Book{kv.Table[*pb.Memo]{Store: store}, mirror.Of(b, bus.Alerts), b, log}, err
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

// Recall reads every memo, after posting what a crash left owed.
func (b *Book) Recall(ctx context.Context) (Entries, error) {
	all, err := b.read(ctx, "")
	for key, e := range all {
		if err := b.settle(ctx, &e); err != nil {
			b.log.Warn().Err(err).Msg("a notice is still owed")
		}
		all[key] = e
	}
	return all, err
}

func (b *Book) read(ctx context.Context, prefix string) (Entries, error) {
	stored, err := b.all.Read(ctx)
	if err != nil {
		return nil, err
	}
	all := Entries{}
	for key, entry := range stored {
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		if record, err := b.table.Decode(entry); err != nil {
			b.log.Error().Err(err).Str("key", key).Msg("cannot read a record of the ALERTS bucket")
		} else {
			all[key] = Entry{record, key, entry.Revision}
		}
	}
	return all, nil
}

// Owe has n posted once m is stored.
func Owe(m *pb.Memo, n *pb.Notice) {
	n.Id = rand.Text()
	m.Owed = append(m.Owed, n)
}

// Revise stores e, unless another watchdog has changed it since it was read: that one knew at least as much.
func (b *Book) Revise(ctx context.Context, e Entry) (err error) {
	if e.revision, err = b.table.Swap(ctx, e.key, e.Memo, e.revision); errors.Is(err, kv.ErrConflict) {
		return nil
	} else if err != nil {
		return err
	}
	return b.settle(ctx, &e)
}

// Amend applies edit, which reports whether it changed anything, to the newest revision; again after each conflict.
func (b *Book) Amend(ctx context.Context, key string, edit func(*pb.Memo) bool) error {
	record, revision, err := b.table.Change(ctx, key, edit)
	if err != nil {
		return err
	}
	return b.settle(ctx, &Entry{record, key, revision})
}

// settle posts what e owes, and removes e if nothing else is left in it.
func (b *Book) settle(ctx context.Context, e *Entry) error {
	owed := e.Owed
	for _, n := range owed {
		if err := b.Post(ctx, n); err != nil {
			return err
		}
	}
	e.Owed = nil
	if revision := e.revision; revision != 0 && proto.Equal(e.Memo, &pb.Memo{Format: e.Format}) {
		e.revision = 0
		return b.bus.Forget(ctx, bus.Alerts, e.key, revision)
	}
	if len(owed) == 0 {
		return nil
	}
	revision, err := b.table.Swap(ctx, e.key, e.Memo, e.revision)
	if err == nil {
		e.revision = revision
	} else if errors.Is(err, kv.ErrConflict) {
		return nil // its next writer settles it
	}
	return err
}

// Post puts a notice in the outbox, or in the log if it has no channel. A second notice with its id is dropped.
func (b *Book) Post(ctx context.Context, n *pb.Notice) error {
	if len(n.Channels) == 0 {
		b.log.Warn().Str("kind", n.Kind).Str("state", n.State).Str("shop", n.Shop).Str("notice", n.Message).
			Msg("nobody to tell; add a channel under notify")
	}
	if err := b.bus.PublishNotice(ctx, n); err != nil {
		return fmt.Errorf("cannot queue a notice: %w", err)
	}
	return nil
}
