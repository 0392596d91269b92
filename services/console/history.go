package console

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

// remember adds to the history what has been done already. So it outlasts the caller, and a failure is only logged.
func (o Options) remember(ctx context.Context, who person, t history.Topic, e *pb.HistoryEntry) {
	e.By = who.Name
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := history.Add(ctx, o.Bus, t, e); err != nil {
		o.Log.Error().Err(err).Str("action", e.Action).Str("by", e.By).Msg("it was done, but is missing from the history")
	}
}

func (o *operations) history(ctx context.Context, q *historyQuery) (api.History, error) {
	c, list := o.Config.Get(), api.History{Entries: []api.HistoryEntry{}}
	before, err := strconv.ParseUint(cmp.Or(q.Cursor, "0"), 10, 64)
	if err != nil {
		return list, errCursor
	}
	shops, all := q.who.Shops, q.who.SeesAll()
	if id := shopID(c, q.Shop); id != "" {
		if !q.who.Sees(id) || !plainName.MatchString(id) {
			return list, nil
		}
		shops, all = []string{id}, false
	}
	kind, size := q.Kind, pageSize(q.Page)
	if q.Config != "" {
		kind, size = history.Reload, bus.KeptHistory
	}
	entries, err := history.List(ctx, o.Bus, historyTopics(shops, all, q.who.Role == user.Admin, kind), before, size+1)
	if len(entries) > size {
		entries, list.Next = entries[:size], strconv.FormatUint(entries[size-1].Sequence, 10)
	}
	concerns := sectionsOf(c, shops)
	for _, e := range entries {
		if matches(q.Config, e.Config) {
			e.Changes = filtered(e.Changes, func(change *pb.ConfigChange) bool {
				return all || concerns[strings.Join(change.Path[:min(len(change.Path), 2)], ".")]
			})
			list.Entries = append(list.Entries, o.historyEntry(ctx, c, e))
		}
	}
	return list, err
}

// historyTopics lists what may be read of some shops, or of all. Everyone reads the reloads, which their runs name.
func historyTopics(shops []string, all, admin bool, kind string) (topics []history.Topic) {
	if all {
		shops = []string{"*"}
	}
	if matches(kind, history.Reload) {
		topics = append(topics, history.Reloads)
	}
	if matches(kind, history.User) && all && admin {
		topics = append(topics, usersTopic)
	}
	for _, shop := range shops {
		if kind == "" && !all {
			topics = append(topics, history.Topic{Shop: shop, Kind: "*"})
			continue
		}
		for _, own := range []string{history.Pause, history.Decision, history.Search} {
			if matches(kind, own) {
				topics = append(topics, history.Topic{Shop: shop, Kind: own})
			}
		}
	}
	return topics
}

// sectionsOf lists the parts of the config that some shops' runs depend on, such as "flows.invoice".
func sectionsOf(c *config.Config, shopIDs []string) map[string]bool {
	sections := map[string]bool{}
	for _, shop := range c.Shops {
		if slices.Contains(shopIDs, shop.ID()) {
			sections["shops."+shop.Slug] = true
			for _, name := range shop.Flows {
				sections["flows."+name] = true
			}
			for _, to := range c.DestinationsOf(shop) {
				if isChannel(c, to) {
					sections["channels."+to.Name] = true
				}
			}
		}
	}
	return sections
}

func (o *operations) historyEntry(ctx context.Context, c *config.Config, e history.Entry) api.HistoryEntry {
	shown := api.HistoryEntry{
		At: e.At.AsTime(), Kind: e.Kind, Action: e.Action, By: e.By, About: e.About, Note: e.Note, Count: int(e.Count),
		Config: e.Config, Partial: e.Partial,
	}
	if e.Shop != history.Installation {
		shown.Shop = flow.ShopName(c, e.Shop)
	}
	for _, change := range e.Changes {
		shown.Changes = append(shown.Changes, api.ConfigChange{Kind: change.Kind, Path: strings.Join(change.Path, ".")})
	}
	id := "history." + e.Action
	if e.Run != "" {
		id = "page.decision." + e.Action
		if stored, err := o.Ledger.Get(ctx, e.Run); err == nil { // else it was trimmed or erased
			row := index.RunOf(stored.Run, stored.Revision)
			shown.Run, shown.About = e.Run, cmp.Or(row.Label, row.Key)
		}
	}
	shown.Text = inWords(ctx, id, "By", e.By, "About", e.About, "Count", shown.Count)
	return shown
}
