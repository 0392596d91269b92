package console

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/services/console/user"
)

// An inbox shares inboxRuns among its first inboxCauses causes, and only counts the rest.
const (
	inboxRuns   = 50
	inboxCauses = 10
)

func (o *operations) inbox(ctx context.Context, q *inboxQuery) (api.Inbox, error) {
	c := o.Config.Get()
	filter, err := runFilter(c, api.RunQuery{
		Shop: q.Shop, Flow: q.Flow, Class: q.Class, Cause: q.Cause, Oldest: true, Page: api.Page{Cursor: q.Cursor},
	})
	if err != nil {
		return api.Inbox{}, err
	}
	inbox := api.Inbox{Causes: []api.Cause{}, Freshness: o.catchUp(ctx)}
	groups, err := o.Index.Groups(ctx)
	if inbox.Troubles = []api.Trouble{}; err == nil && q.Flow == "" && q.Class == "" {
		inbox.Troubles, err = o.inboxTroubles(ctx, q.who, q.Shop, byClass(groups))
	}
	var spreads map[classCause]*spread
	if q.who.Role == user.Admin {
		spreads = spreadsOf(groups)
	}
	causes := causesOf(filtered(groups, func(g index.Group) bool {
		return q.who.Sees(g.Shop) && matches(filter.Shop, g.Shop) && matches(filter.Flow, g.Flow) &&
			matches(filter.Class, g.Class) && matches(filter.Needs, g.Needs) && filter.Cause.Has(string(g.Set))
	}), filter.Cause)
	for i, cause := range causes {
		shown := cause.shown(c, languageOf(ctx))
		if all := spreads[classCause{cause.Class, cause.Set}]; all != nil && len(all.shops) > 1 {
			shown.Shops, shown.InAllShops = len(all.shops), all.runs
		}
		if i < inboxCauses && err == nil {
			filter.Shop, filter.Flow, filter.Class, filter.Needs = cause.Shop, cause.Flow, cause.Class, cause.Needs
			filter.Cause = cause.Set
			shown.Runs, shown.Next, err = o.pageOfRuns(ctx, q.who, filter, inboxRuns/min(len(causes), inboxCauses))
			o.readyToDecide(ctx, shown.Runs)
		}
		inbox.Causes = append(inbox.Causes, shown)
	}
	return inbox, err
}

// readyToDecide adds to each run what only the ledger has. One that has moved on, or cannot be read, stays as it was
// listed, and a decision on it then says why it fails.
func (o *operations) readyToDecide(ctx context.Context, runs []api.Run) {
	for i, listed := range runs {
		if e, err := o.read(ctx, listed.ID); err == nil && int(e.Run.Revision) == listed.Revision {
			runs[i] = o.view(ctx, e).summary()
		}
	}
}

const activityWindow = 31 * 24 * time.Hour

func (o *operations) activity(ctx context.Context, q *activityQuery) (api.Activity, error) {
	c, out := o.Config.Get(), api.Activity{Hours: []api.Hour{}, Sources: []api.Heard{}}
	hours, err := o.Index.Hours(ctx, q.who.among(shopID(c, q.Shop)), o.Bus.Now().Add(-activityWindow))
	for _, hour := range hours {
		out.Hours = append(out.Hours, api.Hour{
			Start: hour.Start.Time, Runs: hour.Runs, Manual: hour.Manual, Orders: hour.Orders, ManualOrders: hour.ManualOrders,
		})
	}
	if err != nil || q.OnlyHours {
		return out, err
	}
	for _, shop := range q.who.shops(c) {
		if !matches(q.Shop, shop.Slug) {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(shop.Sources)) {
			heard := api.Heard{Shop: shop.Slug, Source: name, Platform: shop.Sources[name].Platform}
			if heard.LastEventAt, err = o.Bus.LastEventTime(ctx, shop.ID(), name); err != nil {
				return out, err
			}
			out.Sources = append(out.Sources, heard)
		}
	}
	return out, nil
}

func (o *operations) me(ctx context.Context, in *Caller) (api.Me, error) {
	c := o.Config.Get()
	me := api.Me{Name: in.who.Name, Role: in.who.Role.Name(), EveryShop: in.who.SeesAll(), Shops: []api.Shop{}}
	for _, shop := range in.who.shops(c) {
		shown := api.Shop{
			Shop: shop.Slug, Name: shop.Name, Timezone: shop.Timezone.String(), Language: shop.Language,
			Sources: slices.AppendSeq([]string{}, maps.Keys(shop.Sources)), Flows: append([]string{}, shop.Flows...),
		}
		slices.Sort(shown.Sources)
		shown.Reconciled = filtered(shop.Flows, func(name string) bool { return c.Flows[name].Reconcile != nil })
		me.Shops = append(me.Shops, shown)
	}
	o.catchUp(ctx)
	causes, err := o.Index.Causes(ctx)
	for _, cause := range causes {
		if in.who.Sees(cause.Shop) {
			me.AwaitingPerson += cause.Runs
		}
	}
	return me, err
}
