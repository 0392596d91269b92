package check

import (
	"context"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/phrase"
)

// storageWarning is the share of the store at which people are told, before intake stops.
const storageWarning = 0.7

func storage() Check {
	return Check{alert.Kind{Name: "storage", Audience: alert.Technical}, findStorage}
}

// storageRule fires when the store is filling up, and again when it is full.
func storageRule(e *evaluation, share float64, full bool, limitedBy phrase.Phrase) {
	filling, stopped := e.topic(nil, ""), e.topic(nil, "full")
	near := e.exceeds(filling, share, storageWarning)
	e.fireIf(near && (!full || e.firing(filling)), alert.Finding{Topic: filling, Share: share, Detail: limitedBy})
	e.fireIf(full, alert.Finding{Topic: stopped, Variant: "full", Share: share, Detail: limitedBy})
}

func findStorage(ctx context.Context, p *Pass, e *evaluation) error {
	capacity, err := p.Bus.Capacity(ctx, p.Config.NATS.MaxStorage)
	storageRule(e, capacity.Share(), capacity.Full(), capacity.LimitedBy)
	return err
}
