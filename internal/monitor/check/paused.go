package check

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/gate"
)

func paused() Check {
	return Check{alert.Kind{Name: "paused", Audience: alert.Everyone}, func(ctx context.Context, p *Pass, e *evaluation) error {
		return eachBacklog(ctx, p, e, pausedRule)
	}}
}

// pausedRule fires when a pause has held a run for too long, as when someone has forgotten to resume.
func pausedRule(e *evaluation, shop *config.Shop, g gate.Gate, count int, waitingSince time.Time) {
	for _, reason := range g.Shut(e.now) {
		held, limit := min(e.now.Sub(reason.Since), e.now.Sub(waitingSince)), shop.Alerts.Backlog.Duration
		e.fireIf(reason.Kind == gate.Paused && held >= limit,
			alert.Finding{Topic: e.topic(shop, g.To.Name), Count: count, Since: reason.Since, Limit: limit})
	}
}
