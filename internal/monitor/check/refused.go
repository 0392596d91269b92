package check

import (
	"context"

	"github.com/dustin/go-humanize"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
)

func tooLarge() Check { return overSignedRefusals(bus.RefusedTooLarge) }

func wrongURL() Check { return overSignedRefusals(bus.RefusedWrongURL) }

// overSignedRefusals fires for each source that has lately had a signed request refused, for the reason that
// names the alert. One is enough, since only the platform can sign.
func overSignedRefusals(why string) Check {
	return Check{alert.Kind{Name: why, Audience: alert.Technical}, func(_ context.Context, p *Pass, e *evaluation) error {
		refusals, err := p.SignedRefusals()
		limit := phrase.Verbatim(humanize.IBytes(uint64(p.Bus.Limits(p.Config.Server.MaxBody).Record)))
		for _, r := range refusals {
			shop := p.Config.ShopByID(r.Shop)
			e.fireIf(r.Why == why && shop != nil, alert.Finding{Topic: e.topic(shop, r.Source), Since: r.At, Detail: limit})
		}
		return err
	}}
}
