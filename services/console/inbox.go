package console

import (
	"context"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/store/index"
)

// An inbox shares inboxRuns among its first inboxCauses causes, and only counts the rest.
const (
	inboxRuns   = 50
	inboxCauses = 10
)

func (o *operations) inbox(ctx context.Context, who person, q api.InboxQuery) (api.Inbox, error) {
	c := o.Config.Get()
	filter, err := runFilter(c, api.RunQuery{
		Shop: q.Shop, Flow: q.Flow, Class: q.Class, Oldest: true, Page: api.Page{Cursor: q.Cursor},
	})
	if err != nil {
		return api.Inbox{}, err
	}
	inbox := api.Inbox{Causes: []api.Cause{}, Freshness: o.catchUp(ctx)}
	causes, err := o.Index.Causes(ctx)
	causes = filtered(causes, func(cause index.Cause) bool {
		return who.Sees(cause.Shop) && matches(filter.Shop, cause.Shop) && matches(filter.Flow, cause.Flow) &&
			matches(filter.Class, cause.Class)
	})
	for i, cause := range causes {
		shown := api.Cause{
			Shop: shopName(c, cause.Shop), Flow: flowName(c, cause.Shop, cause.Flow), Class: cause.Class.Name(),
			Count: cause.Runs, Since: cause.Since, Runs: []api.Run{},
		}
		if i < inboxCauses && err == nil {
			filter.Shop, filter.Flow, filter.Class = cause.Shop, cause.Flow, cause.Class
			shown.Runs, shown.Next, err = o.pageOfRuns(ctx, who, filter, inboxRuns/min(len(causes), inboxCauses))
		}
		inbox.Causes = append(inbox.Causes, shown)
	}
	return inbox, err
}
