package bus

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// TrimmedKey is where META keeps how far retention has got.
const TrimmedKey = "trimmed"

// TrimEvents removes the events that came before a time, up to a sequence that Classified gave, and then the verdicts
// that have no event left.
func (b *Bus) TrimEvents(ctx context.Context, classified uint64, before time.Time) error {
	if err := b.trim(ctx, Events, classified, before); err != nil {
		return err
	}
	events, err := b.JS.Stream(ctx, Events)
	if err != nil {
		return err
	}
	// A verdict is younger than its event, so one that is older than every event has none.
	info := events.CachedInfo()
	oldest := info.State.FirstTime
	if info.State.Msgs == 0 {
		oldest = info.TimeStamp.Add(-requestTimeout) // the state was read a moment before the clock
	}
	if before.Before(oldest) { // the oldest may be what an erasure has kept of a batch
		oldest = before
	}
	return b.trim(ctx, Verdicts, math.MaxUint64, oldest)
}

// TrimDeadLetters removes the entries from before a time that a watchdog has dealt with. Their runs are kept.
func (b *Bus) TrimDeadLetters(ctx context.Context, before time.Time) error {
	info, err := b.consumerInfo(ctx, DeadLetters, deadLetterConsumer)
	if err != nil {
		return err
	}
	return b.trim(ctx, DeadLetters, info.AckFloor.Stream, before)
}

// trim removes the messages up to a sequence that were stored before a time, which it finds by bisection.
func (b *Bus) trim(ctx context.Context, name string, through uint64, before time.Time) error {
	stream, err := b.JS.Stream(ctx, name)
	if err != nil {
		return err
	}
	state := stream.CachedInfo().State
	if state.Msgs == 0 || state.FirstSeq > through || !state.FirstTime.Before(before) {
		return nil
	}
	old, kept := state.FirstSeq, min(through, state.LastSeq)+1
	for kept-old > 1 {
		middle := old + (kept-old)/2
		switch msg, err := stream.GetMsg(ctx, middle, jetstream.WithGetMsgSubject(">")); { // or the next that exists
		case err != nil && !errors.Is(err, jetstream.ErrMsgNotFound):
			return err
		case err == nil && msg.Time.Before(before):
			old = middle
		default:
			kept = middle
		}
	}
	return stream.Purge(ctx, jetstream.WithPurgeSequence(kept))
}

// Trimmed says how far retention has got in the ledger. It is blank until a run has been removed.
func (b *Bus) Trimmed(ctx context.Context) (*pb.Trimmed, error) {
	return readMeta[*pb.Trimmed](ctx, b, TrimmedKey)
}

// MarkTrimmed stores what edit makes of that record, if edit says that it changed.
func (b *Bus) MarkTrimmed(ctx context.Context, edit func(*pb.Trimmed) bool) (*pb.Trimmed, error) {
	return changeMeta(ctx, b, TrimmedKey, edit)
}
