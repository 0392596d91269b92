package check

import (
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
)

func oldest() Check {
	return overDeadLetters(alert.Kind{Name: "oldest", Audience: alert.Business, LinksToInbox: true}, oldestRule)
}

// oldestRule fires when a shop's oldest dead letter has waited too long for a person.
func oldestRule(e *evaluation, shop *config.Shop, _ int, died time.Time) {
	limit := shop.Alerts.Oldest.Duration
	e.fireIf(e.now.Sub(died) >= limit, alert.Finding{Topic: e.topic(shop, ""), Since: died, Limit: limit})
}
