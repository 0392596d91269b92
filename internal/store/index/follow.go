package index

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/store/bus"
)

const (
	// roundEvery is how far the index lags when nobody asks. Reading in rounds, rather than message by
	// message, skips the revisions that were replaced meanwhile: most runs are indexed once, finished.
	roundEvery     = 3 * time.Second
	catchUpTimeout = 10 * time.Second
)

// ErrBehind means that the index could not be brought up to date in time, as during a rebuild.
var ErrBehind = errors.New("the index is still catching up")

// Follow keeps the index up to date until ctx ends. It keeps trying while NATS is unreachable, and returns nil.
func (x *Index) Follow(ctx context.Context, b *bus.Bus, log zerolog.Logger) error {
	readers, pruning := x.readers(b, log), &pruner{index: x, bus: b}
	var failure error
	for waiting := []chan<- error(nil); ctx.Err() == nil; waiting = x.nextRound(ctx) {
		err := x.round(ctx, readers, pruning, log)
		if err != nil && failure == nil && ctx.Err() == nil {
			log.Warn().Err(err).Msg("the index has stopped following; it keeps trying")
		}
		failure = err
		for _, waiter := range waiting {
			waiter <- err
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

// nextRound waits for the next round, and returns the callers of CatchUp that wait for it.
func (x *Index) nextRound(ctx context.Context) (waiting []chan<- error) {
	select {
	case <-ctx.Done():
	case <-time.After(roundEvery):
	case waiter := <-x.waiters:
		waiting = append(waiting, waiter)
	}
	for {
		select {
		case waiter := <-x.waiters:
			waiting = append(waiting, waiter)
		default:
			return waiting
		}
	}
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

// CatchUp waits until the index has what the streams held at the call. If it cannot within ctx, or
// within ten seconds, it fails with ErrBehind.
func (x *Index) CatchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	result := make(chan error, 1)
	select {
	case x.waiters <- result:
	case <-ctx.Done():
		return ErrBehind
	}
	select {
	case err := <-result:
		if err != nil {
			return fmt.Errorf("%w: %w", ErrBehind, err)
		}
		return nil
	case <-ctx.Done():
		return ErrBehind
	}
}
