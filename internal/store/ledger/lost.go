package ledger

import (
	"context"
	"slices"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Fingerprint is how a loss lists a run.
func Fingerprint(id string) uint64 { return bus.Runs.Fingerprint(run.LedgerKey(id)) }

// Spares reports whether a loss is known to have harmed none of these runs.
func Spares(loss *pb.Restore, ids ...string) bool {
	return loss.GetListsLost() && !slices.ContainsFunc(ids, func(id string) bool {
		_, lost := slices.BinarySearch(loss.Lost, Fingerprint(id))
		return lost
	})
}

// restoreOf returns the last restore or loss that concerns some runs of a shop, or nil. It seldom needs their ids.
func (s *snapshot) restoreOf(shop string, ids func() []string) *pb.Restore {
	restore := s.restore
	if restore.GetListsLost() && Spares(restore, ids()...) {
		restore = restore.Earlier
	}
	return run.RestoreOfShop(restore, s.moves.GetShops()[shop])
}

// keepsEffectOf reports whether a record is admitted again after a loss that has not touched what it did.
// That may have been a keyless dead letter.
func (s *snapshot) keepsEffectOf(a run.Arrival) bool {
	return run.IsReadmitted(a, s.restore) && Spares(s.restore, append(a.RunIDs(), run.ID(a.Shop, a.Flow, flow.EventKey(a.Input)))...)
}

// refusalAfterLoss keeps a flow from writing old orders that it never took. A key that the loss lists did have a run.
func (l *Ledger) refusalAfterLoss(s *snapshot, a run.Arrival) *run.Refusal {
	if !run.IsReadmitted(a, s.restore) || s.restore.ListsLost {
		return nil
	}
	f, known := flow.Find(l.config.Get(), a.Shop, a.Flow)
	if !known {
		return nil
	}
	return run.RefusalOfOlder(a, f.Shop.TriggerDates[a.Flow])
}

// HistoryKeys lists the keys of META that stand for runs which the ledger does not hold.
func (l *Ledger) HistoryKeys(ctx context.Context) ([]string, error) {
	s, err := l.history.read(ctx)
	if err != nil {
		return nil, err
	}
	keys := []string{RestoreKey, bus.TrimmedKey}
	if len(s.moves.GetShops()) > 0 {
		keys = append(keys, MovesKey)
	}
	for number := range s.pages {
		keys = append(keys, pageKey(number))
	}
	return keys, nil
}
