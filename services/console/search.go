package console

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/contact"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/history"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console/user"
)

// minPart is the shortest text that is looked for inside a key or a label. A shorter one is in most of them.
const minPart = 3

func (o *operations) searchRuns(ctx context.Context, in *onAll[api.RunQuery]) (api.RunList, error) {
	return o.runs(ctx, &runQuery{in.Caller, orZero(in.Body)})
}

func (o *operations) runs(ctx context.Context, q *runQuery) (list api.RunList, _ error) {
	filter, byBuyer, err := listFilter(o.Config.Get(), q.who, q.RunQuery)
	if err != nil {
		return list, err
	}
	list.ByBuyer, list.Freshness = byBuyer, o.catchUp(ctx)
	list.Runs, list.Next, err = o.pageOfRuns(ctx, q.who, filter, pageSize(q.Page))
	if list.ByBuyer == api.BuyerRecorded {
		o.recordSearch(ctx, q.who, list.Runs)
	}
	return list, err
}

func listFilter(c *config.Config, who person, q api.RunQuery) (f index.RunFilter, byBuyer string, err error) {
	if f, err = runFilter(c, q); err == nil {
		f.Since, f.Before, err = period(q.From, q.To, who.zone(c, q.Shop))
	}
	f.Search, byBuyer = searchFor(who, q)
	return f, byBuyer, err
}

func searchFor(who person, q api.RunQuery) (_ index.Search, byBuyer string) {
	text := strings.TrimSpace(q.Q)
	if q.Whole || text == "" {
		return index.Search{Whole: q.Whole, Text: text}, ""
	}
	search := index.Search{Text: text, Whole: utf8.RuneCountInString(text) < minPart, Codes: true}
	switch normal, isContact := contact.Parse(text); {
	case !isContact:
		return search, ""
	case who.Role < user.Operator:
		return search, api.BuyerRefused
	default:
		search.Contact = normal
		return search, api.BuyerRecorded
	}
}

// recordSearch names the buyer only by the runs that were found.
func (o *operations) recordSearch(ctx context.Context, who person, found []api.Run) {
	ids, byShop := make([]string, len(found)), map[string]uint32{}
	for i, r := range found {
		ids[i] = r.ID
		byShop[shopID(o.Config.Get(), r.Shop)]++
	}
	if len(found) == 0 {
		byShop[history.Installation] = 0
	}
	for shop, count := range byShop {
		o.remember(ctx, who, history.Topic{Shop: shop, Kind: history.Search}, &pb.HistoryEntry{Action: "search", Count: count})
	}
	o.Log.Info().Str("by", who.Name).Strs("runs", ids).Msg("a person searched by buyer")
}

// zone is that of the shop which p names, or else of p's first shop.
func (p person) zone(c *config.Config, name string) *time.Location {
	if shop := c.Shops[name]; shop != nil && p.Sees(shop.ID()) {
		return shop.Timezone.Location
	}
	if shops := p.shops(c); len(shops) > 0 {
		return shops[0].Timezone.Location
	}
	return time.UTC
}

// period turns a first and a last day, of which either may be empty, into the times that bound them.
func period(from, to string, zone *time.Location) (since, before time.Time, err error) {
	if since, err = parseDay("from", from, zone); err != nil {
		return since, before, err
	}
	if before, err = parseDay("to", to, zone); before.IsZero() {
		return since, before, err
	}
	if before.Before(since) {
		err = invalid(phrase.New("search.backward"))
	}
	return since, before.AddDate(0, 0, 1), err
}

func parseDay(field, text string, zone *time.Location) (time.Time, error) {
	day, err := time.ParseInLocation(time.DateOnly, text, zone)
	switch {
	case text == "":
		return time.Time{}, nil
	case err != nil || day.Year() < 2000 || day.Year() > 2200: // the index counts in nanoseconds
		return time.Time{}, invalid(phrase.New("search.bad_day", "Field", field))
	}
	return day, nil
}
