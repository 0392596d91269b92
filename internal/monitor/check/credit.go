package check

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
)

func credit() Check {
	return overGates(alert.Kind{Name: "credit", Audience: alert.Technical}, creditRule)
}

// creditRule fires while a destination's account has no credit.
func creditRule(e *evaluation, shop *config.Shop, g gate.Gate) {
	e.fireIf(g.NoCredit, alert.Finding{Topic: e.topic(shop, g.To.Name), Since: g.Hold.GetSince().AsTime()})
}
