package plan

import (
	"cmp"
	"context"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const runsPerPage = 500

// unfinished compares what each run that has not finished is yet to do. For a dead letter that is its replay.
func (p Planner) unfinished(ctx context.Context) (api.UnfinishedRuns, error) {
	t, now := newTally(), p.Bus.Now()
	group, ctx := workers(ctx)
	err := p.eachUnfinished(ctx, func(id string) {
		group.Go(func() error {
			r, err := p.stored(ctx, id)
			if err != nil || r == nil || run.Finished(r) {
				return err
			}
			if _, err = t.see(id, 0, 0); err == nil {
				t.put(id, p.comparisonOf(id, &run.Arrival{Shop: r.Shop, Flow: r.Flow}, t).ofStored(r, now))
			}
			return err
		})
	})
	err = cmp.Or(group.Wait(), err)
	counts := t.counts()
	touched := counts[differ] + counts[dead] + counts[rekeyed]
	return api.UnfinishedRuns{Runs: counts[same] + touched, Touched: touched, Effects: t.effects(p.Language)}, err
}

func (p Planner) eachUnfinished(ctx context.Context, visit func(id string)) error {
	for _, state := range []pb.State{run.New, run.Running, run.Waiting, run.Dead} {
		filter := index.RunFilter{Shop: p.Shop, State: state, Limit: runsPerPage}
		for more := true; more; {
			rows, err := p.Index.Runs(ctx, filter)
			if err != nil {
				return err
			}
			for _, row := range rows {
				visit(row.ID)
				filter.After = index.Mark{CreatedAt: row.CreatedAt.Time, ID: row.ID}
			}
			more = len(rows) == runsPerPage
		}
	}
	return nil
}
