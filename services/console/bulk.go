package console

import (
	"context"
	"errors"
	"slices"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
)

// A bulkAction is one decision, made on many runs.
type bulkAction struct {
	needsFlow bool
	decide    func(ledger.Entry, api.Grounds) (ledger.Entry, error)
}

func (d *desk) replayAll(ctx context.Context, who person, b api.Bulk) (api.BulkResult, error) {
	return d.bulk(ctx, who, b, bulkAction{needsFlow: true, decide: func(e ledger.Entry, g api.Grounds) (ledger.Entry, error) {
		e, _, err := d.restart(ctx, who, e, api.Replay{Grounds: g})
		return e, err
	}})
}

func (d *desk) dismissAll(ctx context.Context, who person, b api.Bulk) (api.BulkResult, error) {
	return d.bulk(ctx, who, b, bulkAction{decide: func(e ledger.Entry, g api.Grounds) (ledger.Entry, error) {
		return d.decide(ctx, who, e.Id, g, run.Dismiss)
	}})
}

// bulk goes through the runs one at a time, so that their jobs are queued oldest first.
// The index only proposes: the ledger says whether each run is still one of those asked for.
func (d *desk) bulk(ctx context.Context, who person, b api.Bulk, action bulkAction) (api.BulkResult, error) {
	result := api.BulkResult{Runs: []string{}}
	filter, err := d.bulkFilter(ctx, who, b)
	if err != nil {
		return result, err
	}
	ids := b.Runs
	if ids == nil {
		if ids, result.Unknown, err = d.proposeRuns(ctx, filter); err != nil {
			return result, err
		}
	}
	seen := map[string]bool{}
	for _, id := range ids {
		if seen[id] {
			continue
		}
		seen[id] = true
		e, err := d.eligible(ctx, id, filter, action)
		if err == nil && !b.DryRun {
			e, err = action.decide(e, api.Grounds{Note: b.Note, Deaths: int(e.Deaths)})
			if err == nil && e.State == run.Dead {
				result.DiedAgain++
			}
		}
		if refused, ok := errors.AsType[*api.Error](err); ok {
			result.Skipped = append(result.Skipped, api.Skipped{ID: id, Reason: refused.Detail})
		} else if err != nil {
			return result, err
		} else {
			result.Runs = append(result.Runs, id)
		}
	}
	result.Count = len(result.Runs)
	return result, nil
}

func (d *desk) bulkFilter(ctx context.Context, who person, b api.Bulk) (index.RunFilter, error) {
	c := d.Config.Get()
	if b.Shop == "" {
		return index.RunFilter{}, invalid("a bulk decision is for one shop; name it in `shop`")
	}
	if err := who.mayName(c, b.Shop); err != nil {
		return index.RunFilter{}, err
	}
	dead := api.RunQuery{Shop: b.Shop, Flow: b.Flow, Class: b.Class, State: run.Dead.Name(), Oldest: true}
	filter, err := runFilter(c, dead)
	if err != nil {
		return filter, err
	}
	shop, misspelt := findShop(c, b.Shop)
	if misspelt == nil && b.Flow != "" && !slices.Contains(shop.Flows, b.Flow) {
		misspelt = noSuch("flow", b.Flow, shop.Flows)
	}
	if misspelt == nil {
		return filter, nil
	}
	// A name that the config does not know is no mistake if runs were left under it.
	d.catchUp(ctx)
	left, err := d.Index.Runs(ctx, index.RunFilter{Shop: filter.Shop, Flow: filter.Flow, Limit: 1})
	if err == nil && len(left) == 0 {
		err = misspelt
	}
	return filter, err
}

func (d *desk) proposeRuns(ctx context.Context, filter index.RunFilter) (ids []string, unknown int, err error) {
	if err := d.Index.CatchUp(ctx); err != nil {
		return nil, 0, err
	}
	rows, err := d.Index.Runs(ctx, filter)
	for _, row := range rows {
		if row.Class == run.ClassUnknown {
			unknown++
		} else if len(ids) < api.MaxBulk {
			ids = append(ids, row.ID)
		}
	}
	return ids, unknown, err
}

func (d *desk) eligible(ctx context.Context, id string, f index.RunFilter, action bulkAction) (ledger.Entry, error) {
	e, err := d.read(ctx, id)
	switch {
	case err != nil:
		return e, err
	case e.Shop != f.Shop:
		return e, errNoRun
	case e.State != run.Dead:
		return e, conflict("it is %s now", e.State.Name())
	case e.Death.Class == run.ClassUnknown:
		return e, conflict("its write may have happened; decide on it alone")
	case f.Flow != "" && e.Flow != f.Flow, f.Class != 0 && e.Death.Class != f.Class:
		return e, conflict("it is of another flow or class")
	}
	if action.needsFlow && e.Flow != intake.NoFlow { // which finds its flows when it is replayed
		_, err = flowOf(d.Config.Get(), e.Run)
	}
	return e, err
}
