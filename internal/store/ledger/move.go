package ledger

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// MovesKey is where META keeps the shops that have come from other installations, or left for one.
const MovesKey = "moves"

// MoveOf returns a shop's move to this installation, or nil.
func (l *Ledger) MoveOf(ctx context.Context, shop string) (*pb.Move, error) {
	moves, _, err := l.history.moves.Get(ctx, MovesKey)
	return moves.GetShops()[shop], kv.IgnoreNotFound(err)
}

// SaveMove stores a shop's move, and returns once every process has read it.
func (l *Ledger) SaveMove(ctx context.Context, shop string, move *pb.Move) error {
	return l.changeMoves(ctx, func(moves *pb.Moves) bool {
		if moves.Shops == nil {
			moves.Shops = map[string]*pb.Move{}
		}
		moves.Shops[shop] = move
		delete(moves.Left, shop)
		return true
	})
}

// DropMove takes back a move that has stored nothing else.
func (l *Ledger) DropMove(ctx context.Context, shop string) error {
	return l.changeMoves(ctx, func(moves *pb.Moves) bool { delete(moves.Shops, shop); return true })
}

// MarkLeft stores that a shop may go on in another installation from now on.
func (l *Ledger) MarkLeft(ctx context.Context, shop string) error {
	return l.changeMoves(ctx, func(moves *pb.Moves) bool {
		if moves.Left == nil {
			moves.Left = map[string]*timestamppb.Timestamp{}
		}
		moves.Left[shop] = timestamppb.New(l.Now())
		return true
	})
}

// MarkMove applies run.MarkMovingIn, run.MarkMovingOut or run.CancelMove, and returns once every process has read it.
func (l *Ledger) MarkMove(ctx context.Context, shop string, mark func(*pb.Moves, string) bool) error {
	return l.changeMoves(ctx, func(moves *pb.Moves) bool { return mark(moves, shop) })
}

// BackedUpAt is when a shop was backed up to be moved, or zero.
func (l *Ledger) BackedUpAt(ctx context.Context, shop string) (time.Time, error) {
	moves, _, err := l.history.moves.Get(ctx, MovesKey)
	return run.BackedUpAt(moves, shop), kv.IgnoreNotFound(err)
}

// CheckNotMoving fails with a run.NotAllowedError for a shop that has left, or whose restore has not finished.
func (l *Ledger) CheckNotMoving(ctx context.Context, shop string) error {
	s, err := l.history.read(ctx)
	if err != nil {
		return err
	}
	if why := run.HeldByMove(s.moves, shop); !why.IsZero() {
		return run.NotAllowedError{Phrase: why}
	}
	return nil
}

// changeMoves returns once every process has read the change.
func (l *Ledger) changeMoves(ctx context.Context, edit func(*pb.Moves) bool) error {
	if _, _, err := l.history.moves.Change(ctx, MovesKey, edit); err != nil {
		return err
	}
	return waitForSnapshots(ctx)
}

func (l *Ledger) markGapsOfMovesChecked(ctx context.Context) (found bool, err error) {
	_, _, err = l.history.moves.Change(ctx, MovesKey, func(moves *pb.Moves) bool {
		for _, move := range moves.Shops {
			for restore := move.Restore; restore != nil; restore = restore.Earlier {
				restore.GapChecked, found = true, true
			}
		}
		return found
	})
	return found, err
}

// CameWithItsRuns reports whether a move has stored what an event did, so that it must not be classified. After damage
// to the ledger it is, like any other.
func (l *Ledger) CameWithItsRuns(ctx context.Context, e bus.Event) (bool, error) {
	if !e.Moved {
		return false, nil
	}
	s, err := l.history.read(ctx)
	if err != nil {
		return false, err
	}
	return !run.IsReadmitted(run.Arrival{Input: e.Input(0)}, s.restore), nil
}

// Adopt stores a moved run in place of an early run of its key, or of an older revision of itself, and publishes its job
// or its dead letter. Adopting it again changes nothing.
func (l *Ledger) Adopt(ctx context.Context, moved *pb.Run) error {
	for {
		e, err := l.read(ctx, moved.Id)
		if kv.IgnoreNotFound(err) != nil {
			return err
		}
		// A move refuses to begin if an early run has written. Should one have all the same, its write must not be forgotten.
		if e.GetMovedRevision() < moved.MovedRevision && (e.Revision == 0 || e.MovedRevision != 0 || !run.MayHaveWritten(e.Run)) {
			early := e.Run
			e.Run = proto.CloneOf(moved)
			run.Succeed(e.Run, early, l.Now())
			if err = l.Save(ctx, &e); errors.Is(err, kv.ErrConflict) {
				continue
			} else if err != nil {
				return err
			}
		}
		return l.Publish(ctx, e.Run)
	}
}

// MarkEarly gives a run that was opened before its shop's move the doubts that it would get if it were opened now.
// a is its record.
func (l *Ledger) MarkEarly(ctx context.Context, r *pb.Run, a run.Arrival) error {
	s, err := l.history.read(ctx)
	if err == nil {
		l.markUnseen(r, a, s, s.trimming(a))
	}
	return err
}
