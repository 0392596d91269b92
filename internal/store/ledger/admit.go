package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Admit opens the run that a record starts, or applies the record to the run that has its key.
// Outside tests, only intake.Admit calls it.
// Admitting the same record again changes nothing, and publishes what the first time may not have.
func (l *Ledger) Admit(ctx context.Context, a run.Arrival) (pb.Effect, error) {
	return l.admit(ctx, a, nil)
}

func (l *Ledger) admit(ctx context.Context, a run.Arrival, direct *Direct) (pb.Effect, error) {
	if a.Key == (run.Key{}) {
		return run.Ignored, nil
	}
	located, err := l.Locate(ctx, a)
	if err != nil {
		return run.Ignored, err
	}
	for {
		s, err := l.history.read(ctx)
		if err != nil {
			return run.Ignored, err
		}
		if s.keepsEffectOf(a) {
			return run.Started, nil // as for any event that is delivered again, so that its verdict stays
		}
		trimming := s.trimming(a)
		located.Refusal = cmp.Or(trimming.Refusal(located), l.refusalAfterLoss(s, a))
		effect, err := run.Ignored, errKeyInUse
		if !trimming.Repeats(a) {
			effect, err = l.open(ctx, located, s, trimming, direct)
		}
		if errors.Is(err, errKeyInUse) {
			effect, err = l.inform(ctx, located, s, trimming)
		}
		switch {
		case errors.Is(err, kv.ErrNotFound) && trimming.Repeats(a):
			return run.Duplicate, nil
		case errors.Is(err, kv.ErrNotFound): // another process's write is not visible yet, or the run was just trimmed
		case !errors.Is(err, kv.ErrConflict):
			return effect, err
		}
	}
}

var errKeyInUse = errors.New("the key may have a run already")

// open writes without reading first, since most keys are new.
func (l *Ledger) open(ctx context.Context, a run.Arrival, s *snapshot, trimming run.Trimming, direct *Direct) (pb.Effect, error) {
	r, effect := run.Open(a, l.Now())
	if r == nil {
		return effect, errKeyInUse
	}
	if r.Cancelled {
		l.doubtCancellation(r, a, s, trimming)
	} else {
		l.markUnseen(r, a, s, trimming)
	}
	e := Entry{Run: r}
	claim := direct.claim(&e, a.Decoded)
	err := l.Save(ctx, &e)
	if errors.Is(err, kv.ErrConflict) {
		if claim != nil {
			claim.Drop()
		}
		return effect, errKeyInUse
	}
	opened := e.Revision
	if err == nil && r.State != run.Held && time.Since(s.readAt) >= snapshotLife {
		err = l.markIfJustTrimmed(ctx, &e, a)
	}
	if claim != nil && err == nil && e.Revision == opened {
		claim.Send(e)
		return effect, nil
	} else if claim != nil {
		claim.Retract(ctx)
	}
	if err != nil {
		return effect, err
	}
	return effect, l.Publish(ctx, e.Run)
}

func (l *Ledger) inform(ctx context.Context, a run.Arrival, s *snapshot, trimming run.Trimming) (pb.Effect, error) {
	e, err := l.read(ctx, a.RunID())
	if errors.Is(err, kv.ErrNotFound) && !a.Opens() && (a.Transient || trimming.Repeats(a)) {
		return run.Ignored, nil
	}
	if err == nil && l.Recall != nil && run.NeedsOldRecord(e.Run, a) {
		err = l.Recall(ctx, e.Run)
	}
	if err != nil {
		return run.Ignored, err
	}
	run.RestoredFinished(e.Run, s.restoreOf(a.Shop, a.RunIDs))
	unstarted, cancelled, again := e.Unstarted, e.Cancelled, run.Has(e.Run, a)
	effect, changed := run.Inform(e.Run, a, l.Now())
	if unstarted && !cancelled && e.Cancelled {
		l.doubtCancellation(e.Run, a, s, trimming)
	} else if (unstarted || a.AtTarget && effect == run.Started) && !e.Unstarted {
		l.markUnseen(e.Run, a, s, trimming)
	}
	if changed {
		err = l.Save(ctx, &e)
	}
	if err != nil || !changed && !again {
		return effect, err
	}
	return effect, l.Publish(ctx, e.Run)
}

// Locate returns a with the key that its run is stored under, or will be. If no run has one of its OldKeys they stay,
// since a trimmed run may have had one.
// Most records have no OldKeys, and cost no read.
func (l *Ledger) Locate(ctx context.Context, a run.Arrival) (run.Arrival, error) {
	located := a
	if a.Key.Kind == run.EventKey {
		return located, nil
	}
	if a.Key.Kind == run.ExtraKey { // a tick that has opened the day's run stays with it
		e, err := l.read(ctx, run.ID(a.Shop, a.Flow, a.ScheduledKey))
		if err == nil && run.Origin(e.Run).GetEventId() == a.Input.EventId {
			located.Key = a.ScheduledKey
		}
		return located, kv.IgnoreNotFound(err)
	}
	for _, old := range a.OldKeys {
		switch _, err := l.read(ctx, run.ID(a.Shop, a.Flow, old.Key)); {
		case errors.Is(err, kv.ErrNotFound):
		case err != nil:
			return a, err
		case old.Doubt != nil:
			located.Refusal = old.Doubt
		default:
			located.Key, located.OldKeys, located.Refusal = old.Key, nil, a.Refusal
			return located, nil
		}
	}
	return located, nil
}
