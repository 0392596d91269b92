package check

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
)

func budget() Check {
	return overGates(alert.Kind{Name: "budget", Audience: alert.Technical}, budgetRule)
}

// budgetRule fires while a destination's budget for the day is spent.
func budgetRule(e *evaluation, shop *config.Shop, g gate.Gate) {
	for _, reason := range g.Shut(e.now) {
		calls, _ := g.Spent(e.now)
		e.fireIf(reason.Kind == gate.BudgetSpent, alert.Finding{Topic: e.topic(shop, g.To.Name), Count: calls})
	}
}
