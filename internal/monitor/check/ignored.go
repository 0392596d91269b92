package check

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/phrase"
)

// hasStarted is the Line of a flow's memo once it has started under the trigger that the memo's At dates.
// Until then, Through is the source's first event under that trigger. Retention may trim the run and the event.
const hasStarted = "started"

// searchOverlap is how far each search for a run reaches back behind the last, for runs that were stored late.
const searchOverlap = time.Hour

// ignored goes to everyone: the shop knows whether it has had orders, and IT can correct the flow.
func ignored() Check {
	return Check{alert.Kind{Name: "ignored", Audience: alert.Everyone}, ignoredCache{}.find}
}

// ignoredRule takes a flow that has not started, and counts the business time between the first and the last
// event of its source.
func ignoredRule(e *evaluation, shop *config.Shop, flow *config.Flow, first, last time.Time) {
	source := shop.Sources[flow.On.Source]
	limit := source.Silence.Duration
	e.fireIf(last.After(first) && calendar.BusinessTime(shop, first, last) >= limit,
		alert.Finding{Topic: e.topic(shop, flow.Name), Since: first, Limit: limit, Detail: phrase.Verbatim(source.Name)})
}

// An ignoredCache holds, by the key of a flow's memo, the time before which the flow is known to have started no run.
type ignoredCache map[string]time.Time

func (searched ignoredCache) find(ctx context.Context, p *Pass, e *evaluation) error {
	if err := p.catchUp(); err != nil {
		return err
	}
	// An event that is not classified yet may still start a run, so the span ends at the oldest such.
	waiting, err := p.Bus.Unclassified(ctx, nil, p.Now)
	if err := cmp.Or(err, p.Index.CatchUp(ctx)); err != nil {
		return err
	}
	classified := slices.MinFunc(append(slices.Collect(maps.Values(waiting)), p.Now), time.Time.Compare)
	for _, shop := range p.Config.Shops {
		for _, flow := range p.Config.FlowsOf(shop) {
			if flow.Rare || shop.Sources[flow.On.Source].Silence.Duration == 0 {
				continue
			}
			if first, last, err := searched.ignoredEvents(ctx, p, shop, flow); err != nil {
				return err
			} else if !first.IsZero() {
				ignoredRule(e, shop, flow, first, slices.MinFunc([]time.Time{last, classified}, time.Time.Compare))
			}
		}
	}
	return nil
}

// ignoredEvents returns when the first and the last event came since a flow's `on` or `when` changed.
// first is zero if none has come, or if the flow has started.
func (searched ignoredCache) ignoredEvents(
	ctx context.Context, p *Pass, shop *config.Shop, flow *config.Flow,
) (first, last time.Time, _ error) {
	key, changed := "ignored."+shop.ID()+"."+flow.ID(), shop.TriggerDates[flow.ID()]
	m := p.Memos.Get(key)
	if m.At == nil || !m.At.AsTime().Equal(changed) {
		m.At, m.Through, m.Line = timestamppb.New(changed), nil, ""
	}
	if m.Line == hasStarted {
		return first, last, nil
	}
	from := searched[key]
	if changed.After(from) {
		from = changed
	}
	if started, err := p.Index.Started(ctx, shop.ID(), flow.ID(), from); err != nil {
		return first, last, err
	} else if started {
		m.Line = hasStarted
		return first, last, p.Alerts.Save(ctx, m)
	}
	searched[key] = p.Now.Add(-searchOverlap)
	last, err := p.Bus.LastEventTime(ctx, shop.ID(), flow.On.Source)
	if m.Through != nil {
		return m.Through.AsTime(), last, err
	} else if err != nil || !last.After(changed) {
		return first, last, err
	}
	if first, err = p.Index.FirstEvent(ctx, shop.ID(), flow.On.Source, changed); err != nil || first.IsZero() {
		return first, last, err
	}
	m.Through = timestamppb.New(first)
	return first, last, p.Alerts.Save(ctx, m)
}
