package ledger

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Admit opens the run that a record starts, or informs the one that has its key.
// Admitting the same record again changes nothing, and publishes what the first time may not have.
func (l *Ledger) Admit(ctx context.Context, a run.Arrival) (pb.Effect, error) {
	if a.Key == (run.Key{}) {
		return run.Ignored, nil
	}
	located, err := l.Locate(ctx, a)
	if err != nil {
		return run.Ignored, err
	}
	for {
		past, err := l.past.read(ctx)
		if err != nil {
			return run.Ignored, err
		}
		trimming := past.trimming(a)
		effect, err := run.Ignored, errTaken
		if !trimming.Repeats(a) {
			effect, err = l.open(ctx, located, past, trimming)
		}
		if errors.Is(err, errTaken) {
			effect, err = l.inform(ctx, located)
		}
		switch {
		case errors.Is(err, kv.ErrNotFound) && trimming.Repeats(a):
			return run.Duplicate, nil
		case errors.Is(err, kv.ErrNotFound): // the rival's write is not visible yet, or the run was just trimmed
		case !errors.Is(err, kv.ErrConflict):
			return effect, err
		}
	}
}

var errTaken = errors.New("the key may have a run already")

// open writes without reading first, since most keys are new.
func (l *Ledger) open(ctx context.Context, a run.Arrival, past *snapshot, trimming run.Trimming) (pb.Effect, error) {
	r, effect := run.Open(a, l.Now())
	if r == nil {
		return effect, errTaken
	}
	l.markUnseen(r, a, past, trimming)
	e := Entry{Run: r}
	err := l.Save(ctx, &e)
	if errors.Is(err, kv.ErrConflict) {
		return effect, errTaken
	}
	if err == nil && time.Since(past.readAt) >= snapshotLife {
		err = l.markIfJustTrimmed(ctx, &e, a)
	}
	if err != nil {
		return effect, err
	}
	return effect, l.Publish(ctx, e.Run)
}

func (l *Ledger) inform(ctx context.Context, a run.Arrival) (pb.Effect, error) {
	e, err := l.Get(ctx, a.RunID())
	if errors.Is(err, kv.ErrNotFound) && !a.Opens() {
		return run.Ignored, nil
	}
	if err != nil {
		return run.Ignored, err
	}
	effect, changed := run.Inform(e.Run, a, l.Now())
	if changed {
		if err := l.Save(ctx, &e); err != nil {
			return effect, err
		}
	}
	if effect != run.Started {
		return effect, nil
	}
	return effect, l.Publish(ctx, e.Run)
}
