package ledger

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Reading META for each new order would slow intake, so each process keeps a snapshot. Code that changes
// this data waits for snapshotLife before it relies on the change.
const (
	// After refreshAfter, one caller reads a new snapshot. After snapshotAge, the other callers wait for it.
	refreshAfter = 250 * time.Millisecond
	snapshotAge  = 500 * time.Millisecond
	snapshotLife = time.Second
)

// history reads what META knows of the runs that the ledger does not hold: those that a restore may have missed, and
// those that retention has removed.
type history struct {
	bus      *bus.Bus
	restores kv.Table[*pb.Restore]
	moves    kv.Table[*pb.Moves]
	marks    kv.Table[*pb.Trimmed]
	pages    kv.Table[*pb.TrimmedPage]

	reading sync.Mutex
	last    atomic.Pointer[snapshot]
}

// A snapshot is never changed once it is stored.
type snapshot struct {
	readAt time.Time
	// restore is the last one, or nil.
	restore *pb.Restore
	moves   *pb.Moves
	mark    *pb.Trimmed
	// pages holds sorted fingerprints, by page number.
	pages map[uint64][]uint64
}

func waitForSnapshots(ctx context.Context) error {
	retry.Sleep(ctx, snapshotLife)
	return ctx.Err()
}

// read returns a snapshot that is at most snapshotAge old. A ledger with no META has an empty history.
func (h *history) read(ctx context.Context) (*snapshot, error) {
	last := h.last.Load()
	if last == nil {
		return &snapshot{readAt: time.Now()}, nil
	}
	switch age := time.Since(last.readAt); {
	case age < refreshAfter:
		return last, nil
	case age >= snapshotAge:
		h.reading.Lock()
	case !h.reading.TryLock():
		return last, nil
	}
	defer h.reading.Unlock()
	if last = h.last.Load(); time.Since(last.readAt) < refreshAfter {
		return last, nil
	}
	return h.refresh(ctx, last)
}

func (h *history) refresh(ctx context.Context, last *snapshot) (_ *snapshot, err error) {
	next := &snapshot{readAt: time.Now(), pages: last.pages}
	if next.restore, _, err = h.restores.Get(ctx, RestoreKey); errors.Is(err, kv.ErrNotFound) {
		next.restore = nil
	} else if err != nil {
		return nil, err
	}
	if next.moves, _, err = h.moves.Get(ctx, MovesKey); kv.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if next.mark, _, err = h.marks.Get(ctx, bus.TrimmedKey); err != nil && !errors.Is(err, kv.ErrNotFound) {
		return nil, err
	}
	if next.mark.Additions != last.mark.GetAdditions() {
		if next.pages, err = h.readPages(ctx, next.mark, last); err != nil {
			return nil, err
		}
	}
	h.last.Store(next)
	return next, nil
}

// markUnseen marks a new run whose order may have been written although the ledger has no run for it.
func (l *Ledger) markUnseen(r *pb.Run, a run.Arrival, s *snapshot, trimming run.Trimming) {
	if run.Finished(r) || r.Unstarted {
		return
	}
	if restore := s.restoreOf(a.Shop, a.RunIDs); restore != nil {
		run.OpenedAfter(r, restore, a.CreatedAt, l.config.Get().NATS.DedupWindow.Duration)
		if run.FromBackup(r, restore) && !restore.RunsChecked {
			l.requireCheck(r, restore)
		}
	}
	if move := s.moves.GetShops()[a.Shop]; move.GetUnpaused() && !move.Finished && run.Origin(r).Moved {
		run.MovedUnpaused(r, move.Restore, l.Now())
	}
	trimming.Mark(r, a.CreatedAt)
	if a.AtTarget {
		run.MarkAtTarget(r)
	}
}

// doubtCancellation is markUnseen for a run that a has just cancelled, and that had not started.
func (l *Ledger) doubtCancellation(r *pb.Run, a run.Arrival, s *snapshot, trimming run.Trimming) {
	run.OpenedAfter(r, s.restoreOf(a.Shop, a.RunIDs), a.CreatedAt, l.config.Get().NATS.DedupWindow.Duration)
	trimming.Mark(r, a.CreatedAt)
	run.DoubtCancellation(r, a, l.Now())
}

// markIfJustTrimmed is for a run that took longer to store than snapshotLife.
// Retention may have removed the key's earlier run in between.
func (l *Ledger) markIfJustTrimmed(ctx context.Context, e *Entry, a run.Arrival) error {
	s, err := l.history.read(ctx)
	if err != nil {
		return err
	}
	trimming := s.trimming(a)
	if !trimming.Repeats(a) {
		return nil
	}
	*e, err = l.Change(ctx, e.Id, func(r *pb.Run) error {
		if !run.Finished(r) {
			trimming.Mark(r, a.CreatedAt)
		}
		return nil
	})
	return err
}
