package watchdog

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
)

// A hearing is what EVENTS said of some sources, which holds until any event comes.
type hearing struct {
	lastEvent uint64
	heard     map[string]time.Time // by the key of the source's memo
	// searched has, by the key of a flow's memo, the time before which it is known to have started no run.
	// It holds whatever comes.
	searched map[string]time.Time
}

func (p pass) sources(ctx context.Context, rules *alert.Rules) error {
	events, err := p.Bus.JS.Stream(ctx, bus.Events)
	if err != nil {
		return err
	}
	if last := events.CachedInfo().State.LastSeq; p.hearing.heard == nil || p.hearing.lastEvent != last {
		p.hearing.lastEvent, p.hearing.heard = last, map[string]time.Time{}
	}
	for _, shop := range p.config.Shops {
		for _, source := range shop.Sources {
			if source.Silence.Duration == 0 {
				continue
			}
			heard, err := p.lastHeard(ctx, shop, source)
			if err != nil {
				return err
			}
			rules.Silence(shop, source, heard)
		}
	}
	return nil
}

// lastHeard is the time of an event of the source's or, before any, of its first start. It is kept in a memo,
// since retention may trim that event. A newer one is sought only once the memo would raise the alert,
// or before retention could take it.
func (p pass) lastHeard(ctx context.Context, shop *config.Shop, source *config.Source) (_ time.Time, err error) {
	key := "heard." + shop.ID() + "." + source.Name
	m := p.known.Get(key)
	noted := m.At.AsTime()
	if p.now.Sub(noted) < p.config.Retention.Events.Duration/2 && calendar.BusinessTime(shop, noted, p.now) < source.Silence.Duration {
		return noted, nil
	}
	heard, asked := p.hearing.heard[key]
	if !asked {
		if heard, err = p.Bus.LastEventTime(ctx, shop.ID(), source.Name); err != nil {
			return noted, err
		}
		p.hearing.heard[key] = heard
	}
	if m.At != nil && !heard.After(noted) {
		return noted, nil
	}
	if heard.IsZero() {
		heard = p.now
	}
	m.At = timestamppb.New(heard)
	return heard, p.store.Save(ctx, m)
}

func (p pass) signatures(ctx context.Context, rules *alert.Rules) error {
	since := p.now.Add(-alert.SignatureWindow)
	if anywhere, err := intake.CountRejections(ctx, p.Bus, "*", "*", since); err != nil || anywhere == 0 {
		return err
	}
	for _, shop := range p.config.Shops {
		for source := range shop.Sources {
			refusals, err := intake.CountRejections(ctx, p.Bus, shop.ID(), source, since)
			if err != nil {
				return err
			}
			rules.Signatures(shop, source, refusals)
		}
	}
	return nil
}
