package console

import (
	"cmp"
	"context"
	"io"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/services/console/export"
)

func (o *operations) exportSearch(ctx context.Context, in *onAll[api.ExportQuery]) (file, error) {
	return o.export(ctx, &exportQuery{in.Caller, orZero(in.Body)})
}

func (o *operations) export(ctx context.Context, q *exportQuery) (file, error) {
	c := o.Config.Get()
	filter, byBuyer, err := listFilter(c, q.who, q.RunQuery)
	if err != nil {
		return file{}, err
	}
	filters, name := []index.RunFilter{filter}, "motlan-orders"
	if q.Inbox {
		filters, name = inboxFilters(filter), "motlan-inbox"
	}
	if err := o.checkExport(ctx, q.who, filters); err != nil {
		return file{}, err
	}
	table := export.Table{Config: c, Language: phrase.Language(cmp.Or(languageOf(ctx), phrase.English)), Inbox: q.Inbox}
	format := cmp.Or(q.Format, api.CSV)
	return file{name, format, func(ctx context.Context, out io.Writer) error {
		return table.Write(out, format, func(add func([]api.Run) error) error {
			return o.eachPage(ctx, q.who, filters, func(runs []api.Run) error {
				if byBuyer == api.BuyerRecorded {
					o.recordSearch(ctx, q.who, runs)
				}
				return add(runs)
			})
		})
	}}, nil
}

// inboxFilters lists the filters that together give the runs of f that are in the inbox.
func inboxFilters(f index.RunFilter) []index.RunFilter {
	if f.OldestFirst = true; f.Class != 0 || f.Needs != "" || f.Cause != "" {
		return []index.RunFilter{f}
	}
	dead, approvals, changed := f, f, f
	dead.State, approvals.Needs, changed.Needs = run.Dead, run.NeedsApproval, run.NeedsChanged
	return []index.RunFilter{dead, approvals, changed}
}

// checkExport waits for the index as long as that takes, since a file cannot say that it lacks rows.
func (o *operations) checkExport(ctx context.Context, who person, filters []index.RunFilter) error {
	if err := o.Index.CatchUp(ctx); err != nil {
		return err
	}
	room := api.MaxExport
	for _, f := range filters {
		f.Among, f.Limit = who.among(f.Shop), room+1
		n, err := o.Index.CountRuns(ctx, f)
		if err != nil {
			return err
		}
		if room -= n; room < 0 {
			return invalid(phrase.New("export.too_many", "Limit", api.MaxExport))
		}
	}
	return nil
}

func (o *operations) eachPage(ctx context.Context, who person, filters []index.RunFilter, take func([]api.Run) error) error {
	for _, f := range filters {
		for more := true; more; {
			runs, next, err := o.pageOfRuns(ctx, who, f, api.MaxLimit)
			if err == nil {
				err = take(runs)
			}
			if err != nil {
				return err
			}
			if more = next != ""; more {
				f.After = index.Mark{CreatedAt: runs[len(runs)-1].CreatedAt, ID: runs[len(runs)-1].ID}
			}
		}
	}
	return nil
}
