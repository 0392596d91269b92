package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/index"
)

var errCursor = invalid(phrase.New("refusal.bad_cursor"))

func (o *operations) pageOfRuns(
	ctx context.Context, who person, filter index.RunFilter, size int,
) (runs []api.Run, next string, _ error) {
	filter.Limit = size + 1 // one more shows whether there is a next page
	rows, err := o.visibleRuns(ctx, who, filter)
	if len(rows) > size {
		rows = rows[:size]
		next = fmt.Sprintf("%d.%s", rows[size-1].CreatedAt.UnixNano(), rows[size-1].ID)
	}
	c, runs := o.Config.Get(), []api.Run{}
	for _, row := range rows {
		runs = append(runs, summary(c, row, languageOf(ctx)))
	}
	return runs, next, err
}

// visibleRuns merges the lists of the shops that who sees. Once it has enough, it asks each further shop only for the
// runs that would take a place among them.
func (o *operations) visibleRuns(ctx context.Context, who person, filter index.RunFilter) (rows []index.Run, _ error) {
	if filter.Shop == "" && o.hasGoodShare(ctx, who) {
		filter.Among = who.among("")
		return o.Index.Runs(ctx, filter)
	}
	_, err := fetchVisible(who, filter.Shop, func(shop string) ([]index.Run, error) {
		filter.Shop = shop
		more, err := o.Index.Runs(ctx, filter)
		rows = append(rows, more...)
		slices.SortFunc(rows, func(a, b index.Run) int {
			if !filter.OldestFirst {
				a, b = b, a
			}
			return cmp.Or(a.CreatedAt.Compare(b.CreatedAt.Time), cmp.Compare(a.ID, b.ID))
		})
		if len(rows) < filter.Limit {
			return nil, err
		}
		rows = rows[:filter.Limit]
		if last := rows[len(rows)-1].CreatedAt; filter.OldestFirst {
			filter.Before = last.Add(time.Nanosecond)
		} else {
			filter.Since = last.Time
		}
		return nil, err
	})
	return rows, err
}

// hasGoodShare reports whether so many of all runs are who's that passing over the others beats a query for each shop.
func (o *operations) hasGoodShare(ctx context.Context, who person) bool {
	const fewShops, share = 8, 10
	if who.SeesAll() || len(who.Shops) <= fewShops {
		return false
	}
	totals, _ := o.Index.Totals(ctx) // the query that follows fails likewise
	var own, all int
	for _, total := range totals {
		if all += total.Runs; who.Sees(total.Shop) {
			own += total.Runs
		}
	}
	return own*share >= all
}

func pageSize(p api.Page) int { return min(cmp.Or(max(p.Limit, 0), api.DefaultLimit), api.MaxLimit) }

func runFilter(c *config.Config, q api.RunQuery) (f index.RunFilter, err error) {
	f = index.RunFilter{
		Shop: shopID(c, q.Shop), Flow: flowID(c, q.Flow), Key: q.Key, OldestFirst: q.Oldest,
		Cause: index.CauseSet(q.Cause), Batch: q.Batch,
	}
	if f.State, err = parseEnum("state", q.State, runStates); err != nil {
		return f, err
	}
	if f.Class, f.Needs, err = parseClass(q.Class); err != nil || q.Cursor == "" {
		return f, err
	}
	created, id, _ := strings.Cut(q.Cursor, ".")
	nanos, err := strconv.ParseInt(created, 10, 64)
	if err != nil || !run.ValidID(id) {
		return f, errCursor
	}
	f.After = index.Mark{CreatedAt: time.Unix(0, nanos), ID: id}
	return f, nil
}

func summary(c *config.Config, r index.Run, language string) api.Run {
	s := api.Run{
		ID: r.ID, Shop: flow.ShopName(c, r.Shop), Flow: flow.Name(c, r.Shop, r.Flow), Key: r.Key, Label: r.Label,
		State: r.State.Name(), Class: r.Class.Name(), Reason: r.Reason.In(language), Said: r.Reason.Phrase.Value(run.Said),
		Step: flow.StepName(c, r.Shop, r.Flow, r.Step), Destination: r.Destination, Event: r.EventID, Deaths: int(r.Deaths),
		CreatedAt: r.CreatedAt.Time, UpdatedAt: r.UpdatedAt.Time, DiedAt: r.DiedAt.Time, FinishedAt: r.FinishedAt.Time,
		DueAt: cmp.Or(r.JobDue, r.WakeAt).Time, WaitsFor: r.WaitsFor.Name(), Correction: r.Direction.Name(),
		Needs: r.Needs, NeedsSince: r.NeedsSince.Time, Revision: int(r.DecisionRevision),
		Total: r.Total, Currency: r.Currency, Buyer: r.Buyer, Slips: strings.Fields(r.Slips),
	}
	if r.State == run.Dead || r.Needs != "" {
		s.Owner = flow.Owner(c, r.Shop, r.Assignee)
	}
	f, ok := flow.Find(c, r.Shop, r.Flow)
	if !ok || r.State != run.Dead {
		return s
	}
	if call := f.CallFor(r.Step, r.Direction); call != nil {
		s.DiedCalling = call.To
	}
	if step := f.StepByID(r.Step); step != nil && r.Direction == 0 {
		for _, need := range f.NeededOf(step) {
			s.ResultNeeds = append(s.ResultNeeds, need.Path)
		}
	}
	return s
}
