package index

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jmoiron/sqlx"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
)

// One shop can open runs faster than the index takes them in. So a long round stops now and then, looks ahead through
// the ledger's subjects, and stores at once the runs of the shops that have few there. It later stores them again in
// their place, which changes nothing.

// turnEvery is how long a round goes on before the quiet shops get a turn.
const turnEvery = 250 * time.Millisecond

const (
	// A shop is quiet if at most quietRuns of its runs have changed since the last turn.
	quietRuns = 100
	// A turn reads at most runsPerTurn, and holds turnBytes of them at a time.
	runsPerTurn, turnBytes = 1000, 8 << 20
)

// A turner gives the quiet shops their turns.
type turner struct {
	scout   *reader // of the ledger's subjects
	ledger  *reader
	waiters *waiters
	// whole is the file that last had a whole round. In one that is being rebuilt, no shop has its past yet.
	whole *file
	last  time.Time
}

func newTurner(ledger *reader, w *waiters) *turner {
	scout := &reader{feed: feed{stream: ledger.stream, headersOnly: true}, index: ledger.index, bus: ledger.bus, log: ledger.log}
	return &turner{scout: scout, ledger: ledger, waiters: w}
}

// beginRound puts the first turn off, so that a short round has none.
func (t *turner) beginRound() { t.last = time.Now() }

// endRound allows turns in the present file, once a round has succeeded in it.
func (t *turner) endRound(result error) {
	if result == nil {
		t.whole = t.ledger.index.file.Load()
	}
}

// takeIfDue is called between two batches.
func (t *turner) takeIfDue(ctx context.Context) {
	if time.Since(t.last) < turnEvery || t.whole != t.scout.index.file.Load() {
		return
	}
	t.waiters.collect()
	if err := t.take(ctx); err != nil { // the round itself gets there, or says why not
		t.scout.consumer = nil
	} else {
		t.waiters.answerInTurn()
	}
	t.last = time.Now()
}

func (t *turner) take(ctx context.Context) error {
	stream, err := t.scout.bus.JS.Stream(ctx, t.scout.stream)
	if err != nil {
		return err
	}
	info, from := stream.CachedInfo(), t.ledger.at
	if from.Created != info.Created.UnixNano() {
		return errGap
	}
	if t.scout.consumer != nil && t.scout.at.Created == from.Created {
		from.Sequence = max(from.Sequence, t.scout.at.Sequence)
	}
	changes, err := t.lookAhead(ctx, from, info.State.LastSeq)
	if err != nil {
		return err
	}
	return t.store(ctx, stream, ofQuietShops(changes))
}

// lookAhead lists each shop's sequences up to last. A list stops growing once it shows that its shop is not quiet.
func (t *turner) lookAhead(ctx context.Context, at position, last uint64) (map[string][]uint64, error) {
	changes := map[string][]uint64{}
	for at.Sequence < last {
		batch, drained, err := t.scout.pull(ctx, at, int(min(batchSize, last-at.Sequence)))
		if err != nil {
			return nil, err
		}
		for _, m := range batch {
			key := strings.TrimPrefix(m.Subject, bus.Runs.Subject(""))
			shop, _, _ := strings.Cut(key, ".")
			if at.Sequence = m.Sequence; len(changes[shop]) <= quietRuns && !strings.HasPrefix(key, bus.PartsPrefix) {
				changes[shop] = append(changes[shop], m.Sequence)
			}
		}
		if drained {
			at.Sequence = max(at.Sequence, last)
		}
		t.scout.at = at
	}
	return changes, nil
}

// ofQuietShops picks the sequences of one turn, from the quietest shop on.
func ofQuietShops(changes map[string][]uint64) (sequences []uint64) {
	for _, own := range slices.SortedFunc(maps.Values(changes), func(a, b []uint64) int { return len(a) - len(b) }) {
		if len(own) > quietRuns || len(sequences)+len(own) > runsPerTurn {
			break
		}
		sequences = append(sequences, own...)
	}
	return sequences
}

func (t *turner) store(ctx context.Context, stream jetstream.Stream, sequences []uint64) error {
	for len(sequences) > 0 {
		var batch []message
		for size := 0; len(sequences) > 0 && size < turnBytes; sequences = sequences[1:] {
			m, err := stream.GetMsg(ctx, sequences[0])
			if err == nil {
				batch, size = append(batch, m), size+len(m.Data)
			} else if !errors.Is(err, jetstream.ErrMsgNotFound) { // else the next turn has its newer revision
				return err
			}
		}
		logLater := func(message, error) {}
		if err := t.ledger.index.write(ctx, func(tx *sqlx.Tx) error { return t.ledger.store(tx, batch, logLater) }); err != nil {
			return err
		}
	}
	return nil
}
