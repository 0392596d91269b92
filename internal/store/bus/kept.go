package bus

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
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

// KeptEvents lists the sequences of those copies, in order.
func (b *Bus) KeptEvents(ctx context.Context) (sequences []uint64, _ error) {
	keys, err := b.Keys(ctx, Meta, KeptPrefix+"*")
	for _, key := range keys {
		if sequence, err := strconv.ParseUint(strings.TrimPrefix(key, KeptPrefix), 10, 64); err == nil {
			sequences = append(sequences, sequence)
		}
	}
	slices.Sort(sequences)
	return slices.Compact(sequences), err
}

// EachKeptEvent visits those copies in order.
func (b *Bus) EachKeptEvent(ctx context.Context, visit func(Event) error) error {
	sequences, err := b.KeptEvents(ctx)
	if err != nil {
		return err
	}
	for _, sequence := range sequences {
		event, err := b.KeptEvent(ctx, sequence)
		if errors.Is(err, kv.ErrNotFound) { // dropped meanwhile
			continue
		} else if err != nil {
			return err
		}
		if err := visit(event); err != nil {
			return err
		}
	}
	return nil
}

// EachRest visits what erasures have kept of batches. Whoever reads all events must read these too, since each stands
// for a message that EVENTS no longer has.
func (b *Bus) EachRest(ctx context.Context, visit func(Event) error) error {
	return b.EachKeptEvent(ctx, func(event Event) error {
		if !event.Rest {
			return nil
		}
		return visit(event)
	})
}

// DropKeptEvent removes a copy.
func (b *Bus) DropKeptEvent(ctx context.Context, sequence uint64) error {
	return b.DeleteKeys(ctx, Meta, keptKey(sequence))
}
