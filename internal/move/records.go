package move

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A merger returns what a key is to hold, from the archive's record and the one here, which may be nil. With nil it stays as it is.
type merger func(saved entry, here []byte) ([]byte, error)

// addRecords stores the shop's budgets and holds, its tokens, its polls' and reconciliations' state, its monthly figures and its names.
func (m *mover) addRecords(ctx context.Context) error {
	restore, err := m.ledger.LastRestore(ctx)
	if err != nil {
		return err
	}
	meta := func(saved entry, here []byte) ([]byte, error) { return m.mergeMeta(saved, here, restore) }
	for bucket, merge := range map[bus.Bucket]merger{bus.Gates: m.mergeGate, bus.Tokens: mergeToken, bus.Alerts: mergeTally, bus.Meta: meta} {
		for saved, err := range m.entries(bucket) {
			if err == nil {
				err = m.change(ctx, bucket, saved.Key, func(here []byte) ([]byte, error) { return merge(saved, here) })
			}
			if err != nil {
				return fmt.Errorf("cannot add to %s: %w", bucket, err)
			}
		}
	}
	return m.addNames(ctx)
}

// change is kv.Change for a key of one of this installation's buckets.
func (m *mover) change(ctx context.Context, bucket bus.Bucket, key string, edit func(here []byte) ([]byte, error)) error {
	store, err := m.bus.Store(ctx, bucket)
	if err != nil {
		return err
	}
	_, err = kv.Change(ctx, store, key, func(here kv.Entry) ([]byte, error) { return edit(here.Value) })
	return err
}

func decodeBoth(saved entry, here []byte, old, now kv.Record) error {
	if here == nil {
		return kv.Unmarshal(saved.Value, old)
	}
	return errors.Join(kv.Unmarshal(saved.Value, old), kv.Unmarshal(here, now))
}

// mergeGate takes what the destination has asked for and what was spent there. Pauses, leases and the breaker are this installation's.
func (m *mover) mergeGate(saved entry, here []byte) ([]byte, error) {
	var old, now pb.Gate
	if err := decodeBoth(saved, here, &old, &now); err != nil || config.OwnerOf(saved.Key) != m.shop.ID() {
		return nil, err
	}
	now.Spending, now.EarlierSpending = old.Spending, old.EarlierSpending
	now.Hold, now.Holds, now.NoCredit = old.Hold, old.Holds, old.NoCredit
	return kv.Marshal(&now)
}

// mergeToken keeps a refresh token that was replaced here, since the old one is then used up.
func mergeToken(saved entry, here []byte) ([]byte, error) {
	var old, now pb.Token
	if err := decodeBoth(saved, here, &old, &now); err != nil || now.RefreshToken != "" {
		return nil, err
	}
	old.LeasedUntil, old.Failure = nil, nil
	return kv.Marshal(&old)
}

// mergeTally takes the old one whole, since a paused shop has had no costs here.
func mergeTally(saved entry, here []byte) ([]byte, error) {
	var old, now pb.Memo
	if err := decodeBoth(saved, here, &old, &now); err != nil {
		return nil, err
	}
	now.Tally = old.Tally
	return kv.Marshal(&now)
}

// mergeCopies takes each month's larger count, since a sum would grow whenever the restore is run again.
func mergeCopies(saved entry, here []byte) ([]byte, error) {
	old, now := pb.Copies{}, pb.Copies{}
	if err := decodeBoth(saved, here, &old, &now); err != nil {
		return nil, err
	}
	if now.Months == nil {
		now.Months = map[string]uint64{}
	}
	for month, count := range old.Months {
		now.Months[month] = max(now.Months[month], count)
	}
	return kv.Marshal(&now)
}

// mergeMeta takes the count of copies, and the state of polls and reconciliations. restore is this installation's last.
func (m *mover) mergeMeta(saved entry, here []byte, restore *pb.Restore) ([]byte, error) {
	if saved.Key == bus.CopiesKey(m.shop.ID()) {
		return mergeCopies(saved, here)
	}
	source, isPoll := strings.CutPrefix(saved.Key, bus.PollKey(m.shop.ID(), ""))
	if !isPoll && !strings.HasPrefix(saved.Key, bus.ReconcilePrefix) {
		return nil, nil
	}
	if !isPoll || strings.Contains(source, ".") {
		return saved.Value, nil
	}
	var state, own pb.PollState
	if err := decodeBoth(saved, here, &state, &own); err != nil {
		return nil, err
	}
	// The backup may lack the items of a poll that ran meanwhile, and its memory does not have those of a poll that ran
	// here. The next one then starts over.
	if own.Cursor != nil || own.Holder != "" || state.Holder != "" || saved.storedAt.After(m.archive.TakenAt()) || !proto.Equal(state.Restored, m.past.restore.GetUntil()) {
		state.Restored, state.Cursor = m.move.BeganAt, state.FirstFrom
	} else {
		state.Restored = restore.GetUntil()
	}
	state.Holder, state.HeldUntil = "", nil
	return kv.Marshal(&state)
}

// addLogs stores what is only for people to read.
func (m *mover) addLogs(ctx context.Context) error {
	for stream, add := range map[string]func(context.Context, *bus.Bus, *jetstream.RawStreamMsg) error{
		bus.Rejected: intake.StoreMovedRejection,
		bus.History:  addHistory,
	} {
		for msg, err := range m.archive.Messages(m.part, stream) {
			if err == nil {
				err = add(ctx, m.bus, msg)
			}
			if err != nil {
				return fmt.Errorf("cannot add to %s: %w", stream, err)
			}
		}
	}
	return nil
}

// addHistory gives the entry an id, so that a restore that is run again soon does not store it twice.
func addHistory(ctx context.Context, b *bus.Bus, saved *jetstream.RawStreamMsg) error {
	header := nats.Header{jetstream.MsgIDHeader: {fmt.Sprint(saved.Subject, ".", saved.Sequence)}}
	_, err := b.Publish(ctx, &nats.Msg{Subject: saved.Subject, Header: header, Data: saved.Data})
	return err
}
