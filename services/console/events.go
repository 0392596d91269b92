package console

import (
	"context"
	"slices"
	"strconv"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const listedFindings = 20

// effectRank orders effects by how well they describe an event that had several, best first.
var effectRank = []pb.Effect{run.Started, run.Cancelled, run.Changed, run.Resumed, run.Kept, run.Stale, run.Duplicate, run.Ignored}

func (o *operations) searchEvents(ctx context.Context, in *onAll[api.EventQuery]) (api.EventList, error) {
	return o.events(ctx, &eventQuery{in.Caller, orZero(in.Body)})
}

func (o *operations) events(ctx context.Context, q *eventQuery) (list api.EventList, err error) {
	c, size := o.Config.Get(), pageSize(q.Page)
	filter := index.EventFilter{Shop: shopID(c, q.Shop), Source: q.Source, Text: q.Q, Limit: size + 1}
	if q.Cursor != "" {
		if filter.Before, err = strconv.ParseUint(q.Cursor, 10, 63); err != nil || filter.Before == 0 {
			return list, errCursor
		}
	}
	if q.Rejected {
		return o.rejections(ctx, q.who, c, filter)
	}
	// Read before the index catches up, so that the index then has every finding up to this sequence.
	classified, err := o.Bus.Classified(ctx)
	if err != nil {
		return list, err
	}
	list = api.EventList{Events: []api.Event{}, Freshness: o.catchUp(ctx)}
	filter.Among = q.who.among(filter.Shop)
	list.Pending, err = o.Index.CountEvents(ctx, index.EventFilter{Shop: filter.Shop, Among: filter.Among, Source: q.Source, After: classified})
	if err != nil {
		return list, err
	}
	if list.Stale { // a missing finding then proves nothing
		classified = 0
	}
	rows, err := o.Index.Events(ctx, filter)
	if err != nil {
		return list, err
	}
	if len(rows) > size {
		rows, list.Next = rows[:size], strconv.FormatUint(rows[size-1].Sequence, 10)
	}
	for _, row := range rows {
		findings, err := o.Index.Findings(ctx, row)
		if err != nil {
			return list, err
		}
		list.Events = append(list.Events, filterFindings(describeEvent(c, row, findings, classified, languageOf(ctx)), q.Q))
	}
	return list, nil
}

// describeEvent says what became of an event.
func describeEvent(c *config.Config, e index.Event, findings []index.Finding, classified uint64, language string) api.Event {
	event := api.Event{
		ID: e.ID, Shop: flow.ShopName(c, e.Shop), Source: e.Source, Type: e.Type, ReceivedAt: e.ReceivedAt.Time, Size: e.Size,
		Outcome: api.EventPending, Findings: []api.Finding{},
	}
	for _, f := range findings {
		event.Findings = append(event.Findings, api.Finding{
			Effect: f.Effect.Name(), Flow: flow.Name(c, e.Shop, f.Flow), Key: f.Key, Label: f.Label,
			Run: f.Run, State: f.State.Name(), Class: f.Class.Name(), Reason: f.Reason.In(language),
		})
	}
	if len(findings) > 0 {
		main := slices.MinFunc(findings, func(a, b index.Finding) int {
			return slices.Index(effectRank, a.Effect) - slices.Index(effectRank, b.Effect)
		})
		if event.Outcome = main.Effect.Name(); main.Effect == run.Ignored {
			event.Reason = main.Reason.In(language)
		}
	} else if e.Sequence <= classified { // no verdict: it started runs, which have since taken a later record
		event.Outcome = run.Started.Name()
	}
	return event
}

// filterFindings keeps the findings that match the search text, up to listedFindings.
func filterFindings(e api.Event, text string) api.Event {
	shown := filtered(e.Findings, func(f api.Finding) bool { return index.Mentions(f.Key, f.Label, text) })
	if len(shown) == 0 { // it was found by its id
		shown = e.Findings
	}
	shown = shown[:min(len(shown), listedFindings)]
	e.Findings, e.Omitted = shown, len(e.Findings)-len(shown)
	return e
}
