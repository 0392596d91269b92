package check

import (
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
)

func deadLetters() Check {
	return overDeadLetters(alert.Kind{Name: "dead_letters", Audience: alert.Business, LinksToInbox: true}, deadLettersRule)
}

// deadLettersRule fires when many of a shop's runs wait for a person.
func deadLettersRule(e *evaluation, shop *config.Shop, count int, _ time.Time) {
	e.fireIf(count >= shop.Alerts.DeadLetters, alert.Finding{Topic: e.topic(shop, ""), Count: count})
}
