package bus

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/store/kv"
)

// KeptPrefix begins the keys in META of the events that are kept past retention. Each ends with its sequence.
const KeptPrefix = "event."

func keptKey(sequence uint64) string { return KeptPrefix + strconv.FormatUint(sequence, 10) }

// KeepEvent copies an event out of EVENTS, which can only be trimmed from its start.
func (b *Bus) KeepEvent(ctx context.Context, e Event) error {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return err
	}
	data, err := json.Marshal(e)
	if err == nil {
		_, err = meta.Swap(ctx, keptKey(e.Sequence), data, 0)
	}
	if errors.Is(err, kv.ErrConflict) { // it is kept already
		return nil
	}
	return err
}

// ReplaceKeptEvent is KeepEvent, also over an earlier copy.
func (b *Bus) ReplaceKeptEvent(ctx context.Context, e Event) error {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return err
	}
	earlier, err := meta.Get(ctx, keptKey(e.Sequence))
	if err != nil && !errors.Is(err, kv.ErrNotFound) {
		return err
	}
	data, err := json.Marshal(e)
	if err == nil {
		_, err = meta.Swap(ctx, keptKey(e.Sequence), data, earlier.Revision)
	}
	return err
}

// KeptEvent reads a copy that KeepEvent made, or fails with kv.ErrNotFound.
func (b *Bus) KeptEvent(ctx context.Context, sequence uint64) (e Event, _ error) {
	meta, err := b.Store(ctx, Meta)
	if err != nil {
		return e, err
	}
	entry, err := meta.Get(ctx, keptKey(sequence))
	if err == nil {
		err = json.Unmarshal(entry.Value, &e)
	}
	return e, err
}

// KeptEvents lists the sequences of those copies.
func (b *Bus) KeptEvents(ctx context.Context) (sequences []uint64, _ error) {
	keys, err := b.Keys(ctx, Meta, KeptPrefix+"*")
	for _, key := range keys {
		if sequence, err := strconv.ParseUint(strings.TrimPrefix(key, KeptPrefix), 10, 64); err == nil {
			sequences = append(sequences, sequence)
		}
	}
	return sequences, err
}

// DropKeptEvent removes a copy.
func (b *Bus) DropKeptEvent(ctx context.Context, sequence uint64) error {
	return b.DeleteKeys(ctx, Meta, keptKey(sequence))
}
