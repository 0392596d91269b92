package retention

import (
	"context"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// markInterruptedPass stores the mark of a pass that stopped after it had removed its runs. An index that still lists
// them repeats that pass. One that was built since does not, and the other indexes would go on listing them.
func (t Trimmer) markInterruptedPass(ctx context.Context) error {
	mark, err := t.Bus.Trimmed(ctx)
	if err != nil || !mark.GetReach().AsTime().After(mark.GetUpdatedAt().AsTime()) {
		return err
	}
	stream, err := t.Bus.JS.Stream(ctx, bus.Runs.Stream())
	if err != nil {
		return err
	}
	if err := t.Index.CatchUp(ctx); err != nil {
		return err
	}
	oldest, err := t.Index.Trimmable(ctx, 1)
	if err != nil {
		return err
	}
	reach, through := mark.Reach.AsTime(), stream.CachedInfo().State.LastSeq
	if len(oldest) > 0 {
		if !oldest[0].UpdatedAt.After(reach) { // the pass has runs left, and whoever removes them stores the mark
			return nil
		}
		through = min(through, oldest[0].Revision-1)
	}
	_, err = t.Bus.MarkTrimmed(ctx, func(mark *pb.Trimmed) bool {
		if !reach.After(mark.UpdatedAt.AsTime()) {
			return false
		}
		mark.Revision, mark.UpdatedAt = through, ledger.Later(mark.UpdatedAt, reach)
		return true
	})
	return err
}
