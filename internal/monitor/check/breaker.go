package check

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
)

func breaker() Check {
	return Check{alert.Kind{Name: "breaker", Audience: alert.Technical}, findOpenBreakers}
}

// breakerRule fires while a shop's breaker at a destination is open.
func breakerRule(e *evaluation, shop *config.Shop, g gate.Gate) {
	for _, reason := range g.For(shop.ID()).Shut(e.now) {
		e.fireIf(reason.Kind == gate.BreakerOpen, alert.Finding{Topic: e.topic(shop, g.To.Name), Since: reason.Since})
	}
}

func findOpenBreakers(_ context.Context, p *Pass, e *evaluation) error {
	gates, err := p.AllGates()
	if err != nil {
		return err
	}
	read := map[*config.Destination]gate.Gate{} // all shops may share one
	for _, shop := range p.Config.Shops {
		for _, to := range p.Config.DestinationsOf(shop) {
			if read[to].Gate == nil {
				if read[to], err = gates.Of(to); err != nil {
					return err
				}
			}
			breakerRule(e, shop, read[to])
		}
	}
	return nil
}
