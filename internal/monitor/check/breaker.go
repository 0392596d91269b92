package check

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
)

func breaker() Check {
	return overGates(alert.Kind{Name: "breaker", Audience: alert.Technical}, breakerRule)
}

// breakerRule fires while a destination's breaker is open.
func breakerRule(e *evaluation, shop *config.Shop, g gate.Gate) {
	for _, reason := range g.Shut(e.now) {
		e.fireIf(reason.Kind == gate.BreakerOpen, alert.Finding{Topic: e.topic(shop, g.To.Name), Since: reason.Since})
	}
}
