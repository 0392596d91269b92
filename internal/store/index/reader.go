package index

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/jmoiron/sqlx"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/group"
)

const (
	batchSize = 2000
	// batchWait ends a batch that is not full. The messages are there already, so it can be short.
	batchWait = 20 * time.Millisecond
	// consumerIdle is when the server removes a consumer that nobody pulls from.
	consumerIdle   = time.Minute
	requestTimeout = 5 * time.Second
)

// A feed says how one stream fills its tables.
type feed struct {
	stream      string
	tables      []string
	headersOnly bool
	// reread is how many sequences a start goes back, for rows that were read from a batch that a power cut then lost.
	reread uint64
	// store applies messages, which are in stream order. It passes those that it cannot read to skip.
	store func(tx *sqlx.Tx, batch []message, skip func(message, error)) error
	// trim, if set, removes the rows of the messages before first, which the stream no longer has.
	trim func(tx *sqlx.Tx, first uint64) error
}

func (x *Index) feeds() []feed {
	return []feed{
		{stream: bus.Runs.Stream(), tables: []string{"runs", "held"}, reread: group.MaxBatch, store: x.storeRuns},
		{stream: bus.Verdicts, tables: []string{"findings"}, store: storeVerdicts},
		{stream: bus.Events, tables: []string{"events"}, headersOnly: true, store: storeEvents, trim: trimEvents},
	}
}

type message = *jetstream.RawStreamMsg

// A position is how far a stream has been read. Created tells a stream from an earlier one of the same name.
type position struct {
	Created  int64
	Sequence uint64
}

// A reader follows one feed. Its position is stored with the rows, so its consumer is disposable.
type reader struct {
	feed
	index *Index
	bus   *bus.Bus
	log   zerolog.Logger
	// whileBehind, if set, is called before each batch that is not the last.
	whileBehind func(context.Context)

	consumer  jetstream.Consumer
	at        position // the consumer's position
	delivered uint64
	pulled    time.Time
	first     uint64 // the stream's first sequence at the last trim
}

var errGap = errors.New("a delivery was lost")

// catchUp reads what the stream holds now.
func (r *reader) catchUp(ctx context.Context) error {
	request, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := r.bus.JS.Stream(request, r.stream)
	if err != nil {
		return err
	}
	info := stream.CachedInfo()
	at, err := r.resume(ctx, info)
	for err == nil && at.Sequence < info.State.LastSeq {
		if r.whileBehind != nil && info.State.LastSeq-at.Sequence > batchSize {
			r.whileBehind(ctx)
		}
		if at, err = r.readBatch(ctx, at, info.State.LastSeq); err != nil {
			r.consumer = nil
		} else {
			r.reread = 0
		}
	}
	if oldest := info.State.FirstSeq; err == nil && r.trim != nil && oldest != r.first {
		if err = r.index.write(ctx, func(tx *sqlx.Tx) error { return r.trim(tx, oldest) }); err == nil {
			r.first = oldest
		}
	}
	return err
}

// resume returns the stored position, after emptying the tables if that position is not in this stream.
func (r *reader) resume(ctx context.Context, info *jetstream.StreamInfo) (position, error) {
	stored, err := first[position](ctx, r.index, "SELECT created, sequence FROM positions WHERE stream = ?", r.stream)
	start := position{Created: info.Created.UnixNano()}
	switch {
	case err != nil || stored == position{}:
		return start, err
	case stored.Created == start.Created && stored.Sequence <= info.State.LastSeq:
		return position{start.Created, stored.Sequence - min(stored.Sequence, r.reread)}, nil
	}
	r.log.Warn().Str("stream", r.stream).Msg("the stream was replaced; rebuilding its index")
	return start, r.index.write(ctx, func(tx *sqlx.Tx) error {
		for _, table := range r.tables {
			if _, err := tx.Exec("DELETE FROM " + table); err != nil {
				return err
			}
		}
		return r.save(tx, start)
	})
}

func (r *reader) readBatch(ctx context.Context, at position, last uint64) (position, error) {
	if err := r.bus.AwaitRoom(ctx, bus.ForIndex); err != nil {
		return at, err
	}
	batch, drained, err := r.pull(ctx, at, int(min(batchSize, last-at.Sequence)))
	if err != nil {
		return at, err
	}
	if len(batch) > 0 {
		at.Sequence = batch[len(batch)-1].Sequence
	}
	if drained { // the newest messages may have been removed
		at.Sequence = max(at.Sequence, last)
	}
	r.at = at
	return at, r.index.write(ctx, func(tx *sqlx.Tx) error {
		return errors.Join(r.store(tx, batch, r.skip), r.save(tx, at))
	})
}

// pull fetches up to n messages after at, and reports whether the stream has no more.
func (r *reader) pull(ctx context.Context, at position, n int) (batch []message, drained bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if r.consumer == nil || r.at != at || time.Since(r.pulled) > consumerIdle/2 {
		if err := r.subscribe(ctx, at); err != nil {
			return nil, false, err
		}
	}
	r.pulled = time.Now()
	fetched, err := r.consumer.Fetch(n, jetstream.FetchMaxBytes(r.bus.MaxDelivery()), jetstream.FetchMaxWait(batchWait))
	if err != nil {
		return nil, false, err
	}
	for msg := range fetched.Messages() {
		meta, err := msg.Metadata()
		if r.delivered++; err != nil || meta.Sequence.Consumer != r.delivered {
			return nil, false, errGap
		}
		batch, drained = append(batch, bus.AsStored(msg, meta)), meta.NumPending == 0
	}
	if len(batch) > 0 {
		return batch, drained, nil
	}
	info, err := r.consumer.Info(ctx)
	if err != nil {
		return nil, false, err
	}
	if info.Delivered.Consumer != r.delivered {
		return nil, false, errGap
	}
	return nil, info.NumPending == 0, nil
}

func (r *reader) subscribe(ctx context.Context, at position) (err error) {
	r.delivered = 0
	r.consumer, err = r.bus.JS.CreateConsumer(ctx, r.stream, jetstream.ConsumerConfig{
		Description: "Motlan's index", AckPolicy: jetstream.AckNonePolicy, HeadersOnly: r.headersOnly,
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: at.Sequence + 1,
		MemoryStorage: true, Replicas: 1, InactiveThreshold: consumerIdle,
	})
	return err
}

func (r *reader) save(tx *sqlx.Tx, at position) error {
	_, err := tx.Exec("REPLACE INTO positions VALUES (?, ?, ?)", r.stream, at.Created, at.Sequence)
	return err
}

func (r *reader) skip(m message, err error) {
	r.log.Error().Err(err).Str("stream", r.stream).Uint64("sequence", m.Sequence).Msg("left out of the index")
}
