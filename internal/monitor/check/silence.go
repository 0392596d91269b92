package check

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/store/bus"
)

// silence goes to everyone: the shop knows whether it has had orders, and IT can repair the webhook.
func silence() Check {
	return Check{alert.Kind{Name: "silence", Audience: alert.Everyone}, new(silenceCache).find}
}

// silenceRule counts the business time since a source last sent an event.
func silenceRule(e *evaluation, shop *config.Shop, source *config.Source, heard time.Time) {
	t, limit := e.topic(shop, source.Name), source.Silence.Duration
	silent := calendar.BusinessTime(shop, e.countFrom(t, heard), e.now)
	e.fireIf(limit > 0 && silent >= limit, alert.Finding{Topic: t, Since: heard, Limit: limit})
}

// A silenceCache holds when some sources last sent an event. It is valid until EVENTS gets another.
type silenceCache struct {
	lastEvent uint64
	heard     map[string]time.Time // by the key of the source's memo
}

func (c *silenceCache) find(ctx context.Context, p *Pass, e *evaluation) error {
	events, err := p.Bus.JS.Stream(ctx, bus.Events)
	if err != nil {
		return err
	}
	if last := events.CachedInfo().State.LastSeq; c.heard == nil || c.lastEvent != last {
		c.lastEvent, c.heard = last, map[string]time.Time{}
	}
	for _, shop := range p.Config.Shops {
		for _, source := range shop.Sources {
			if source.Silence.Duration == 0 {
				continue
			}
			heard, err := c.lastHeard(ctx, p, shop, source)
			if err != nil {
				return err
			}
			silenceRule(e, shop, source, heard)
		}
	}
	return nil
}

// lastHeard is the time of an event of the source's or, before any, of its first start. It is kept in a memo,
// since retention may trim that event. It looks for a newer event only when the memo would fire the alert,
// or before retention could trim the newer one.
func (c *silenceCache) lastHeard(ctx context.Context, p *Pass, shop *config.Shop, source *config.Source) (_ time.Time, err error) {
	key := "heard." + shop.ID() + "." + source.Name
	m := p.Memos.Get(key)
	noted := m.At.AsTime()
	if p.Now.Sub(noted) < p.Config.Retention.Events.Duration/2 && calendar.BusinessTime(shop, noted, p.Now) < source.Silence.Duration {
		return noted, nil
	}
	heard, asked := c.heard[key]
	if !asked {
		if heard, err = p.Bus.LastEventTime(ctx, shop.ID(), source.Name); err != nil {
			return noted, err
		}
		c.heard[key] = heard
	}
	if m.At != nil && !heard.After(noted) {
		return noted, nil
	}
	if heard.IsZero() {
		heard = p.Now
	}
	m.At = timestamppb.New(heard)
	return heard, p.Alerts.Save(ctx, m)
}
