package watchdog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
)

// hasStarted is the Line of a flow's memo once it has started under the trigger that the memo's At dates.
// Until then, Through is the source's first event under that trigger. Retention may trim the run and the event.
const hasStarted = "started"

// searchOverlap is how far each search for a run reaches back behind the last, for runs that were stored late.
const searchOverlap = time.Hour

func (p pass) ignoredFlows(ctx context.Context, rules *alert.Rules) error {
	if p.hearing.searched == nil {
		p.hearing.searched = map[string]time.Time{}
	}
	// An event that is not classified yet may still start a run, so the span ends at the oldest such.
	waiting, err := p.Bus.Unclassified(ctx, nil, p.now)
	if err := cmp.Or(err, p.Index.CatchUp(ctx)); err != nil {
		return err
	}
	classified := slices.MinFunc(append(slices.Collect(maps.Values(waiting)), p.now), time.Time.Compare)
	for _, shop := range p.config.Shops {
		for _, flow := range p.config.FlowsOf(shop) {
			if flow.Rare || shop.Sources[flow.On.Source].Silence.Duration == 0 {
				continue
			}
			if first, last, err := p.ignoredEvents(ctx, shop, flow); err != nil {
				return err
			} else if !first.IsZero() {
				rules.Ignored(shop, flow, first, slices.MinFunc([]time.Time{last, classified}, time.Time.Compare))
			}
		}
	}
	return nil
}

// ignoredEvents returns when the first and the last event came since a flow's `on` or `when` changed.
// first is zero if none has come, or if the flow has started.
func (p pass) ignoredEvents(ctx context.Context, shop *config.Shop, flow *config.Flow) (first, last time.Time, _ error) {
	key, changed := "ignored."+shop.ID()+"."+flow.ID(), shop.TriggerDates[flow.ID()]
	m := p.known.Get(key)
	if m.At == nil || !m.At.AsTime().Equal(changed) {
		m.At, m.Through, m.Line = timestamppb.New(changed), nil, ""
	}
	if m.Line == hasStarted {
		return first, last, nil
	}
	from := p.hearing.searched[key]
	if changed.After(from) {
		from = changed
	}
	if started, err := p.Index.Started(ctx, shop.ID(), flow.ID(), from); err != nil {
		return first, last, err
	} else if started {
		m.Line = hasStarted
		return first, last, p.store.Save(ctx, m)
	}
	p.hearing.searched[key] = p.now.Add(-searchOverlap)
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
	return first, last, p.store.Save(ctx, m)
}
