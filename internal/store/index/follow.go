package index

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/bus"
)

// roundEvery is how far the index lags when nobody asks. Reading in rounds, rather than message by
// message, skips the revisions that were replaced meanwhile: most runs are indexed once, finished.
const roundEvery = 3 * time.Second

// Follow keeps the index up to date until ctx ends. It keeps trying while NATS is unreachable, and returns nil.
func (x *Index) Follow(ctx context.Context, b *bus.Bus, log zerolog.Logger) error {
	readers, pruning := x.readers(b, log), &pruner{index: x, bus: b}
	waiting := &waiters{arriving: x.waiters}
	turns := newTurner(readers[0], waiting)
	for _, r := range readers {
		r.whileBehind = turns.takeIfDue
	}
	var failure error
	flood := newFloodWatch(ctx, b)
	for ctx.Err() == nil {
		turns.beginRound()
		err := x.round(ctx, readers, pruning, log)
		turns.endRound(err)
		if err != nil && failure == nil && ctx.Err() == nil {
			log.Warn().Err(err).Msg("the index has stopped following; it keeps trying")
		}
		failure = err
		waiting.endRound(err)
		for waiting.awaitRound(ctx); waiting.isEmpty() && flood.postpones(ctx, b); {
			waiting.awaitRound(ctx)
		}
	}
	return nil
}

func (x *Index) readers(b *bus.Bus, log zerolog.Logger) (readers []*reader) {
	for _, f := range x.feeds() {
		readers = append(readers, &reader{feed: f, index: x, bus: b, log: log})
	}
	return readers
}

func (x *Index) round(ctx context.Context, readers []*reader, pruning *pruner, log zerolog.Logger) error {
	if replaced, err := x.replaceIfLost(); err != nil {
		return err
	} else if replaced {
		log.Warn().Msg("the index was deleted or damaged; rebuilding it")
	}
	if err := x.followErasures(ctx, pruning.bus, log); err != nil {
		return err
	}
	for _, r := range readers {
		if err := r.catchUp(ctx); err != nil {
			return fmt.Errorf("%s: %w", r.stream, err)
		}
	}
	return errors.Join(pruning.prune(ctx), pruning.pruneHeld(ctx))
}
