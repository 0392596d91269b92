package check

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/intake"
)

const (
	// signatureWindow is the time within which rejected requests are counted.
	signatureWindow = time.Hour
	// minRejected within that window fire the alert.
	minRejected = 5
)

func signatures() Check {
	return Check{alert.Kind{Name: "signatures", Audience: alert.Technical}, findSignatures}
}

// signaturesRule fires when a source has rejected several requests, and resolves only when it has rejected none.
func signaturesRule(e *evaluation, shop *config.Shop, source string, rejected int) {
	t := e.topic(shop, source)
	e.fireIf(rejected >= minRejected || rejected > 0 && e.firing(t), alert.Finding{Topic: t, Count: rejected})
}

func findSignatures(ctx context.Context, p *Pass, e *evaluation) error {
	since := p.Now.Add(-signatureWindow)
	if anywhere, err := intake.CountRejections(ctx, p.Bus, "*", "*", since); err != nil || anywhere == 0 {
		return err
	}
	for _, shop := range p.Config.Shops {
		for source := range shop.Sources {
			rejected, err := intake.CountRejections(ctx, p.Bus, shop.ID(), source, since)
			if err != nil {
				return err
			}
			signaturesRule(e, shop, source, rejected)
		}
	}
	return nil
}
