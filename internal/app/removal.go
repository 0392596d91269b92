package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
)

// countRunsTime is how long a reload waits for the index.
const countRunsTime = 30 * time.Second

// checkRemovals refuses a config that drops a shop with orders that would never be written. A process with no index cannot tell.
func (p *process) checkRemovals(ctx context.Context, c *config.Config) error {
	if p.index == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, countRunsTime)
	defer cancel()
	var refusals []error
	for _, shop := range config.InOrder(p.live.Get().Shops) {
		if c.ShopByID(shop.ID()) != nil {
			continue
		}
		if left, err := p.leftBehind(ctx, shop); err != nil {
			return fmt.Errorf("cannot tell whether a removed shop has unfinished runs: %w; try again, or use --force", err)
		} else if left != "" {
			refusals = append(refusals, fmt.Errorf("the shop %s is removed, but %s, or use `motlan reload --force`", shop.Slug, left))
		}
	}
	return errors.Join(refusals...)
}

// leftBehind says what a shop's removal would lose, and what to do about it. It is empty for nothing.
func (p *process) leftBehind(ctx context.Context, shop *config.Shop) (string, error) {
	moved, err := p.ledger.BackedUpAt(ctx, shop.ID())
	if err != nil {
		return "", err
	} else if !moved.IsZero() {
		return p.leftBehindByMove(ctx, shop, moved)
	}
	// Events first, since one that is classified meanwhile is then among the runs.
	if waiting, err := p.bus.Unclassified(ctx, []string{shop.ID()}, p.bus.Now()); err != nil {
		return "", err
	} else if !waiting[shop.ID()].IsZero() {
		return "has events that are yet to be classified, and would never be written; stop its webhooks and try again", nil
	}
	err = p.index.CatchUp(ctx)
	totals, totalsErr := p.index.Totals(ctx)
	unfinished := 0
	for _, total := range totals {
		if total.Shop == shop.ID() && total.State != run.Done && total.State != run.Closed {
			unfinished += total.Runs
		}
	}
	if err := errors.Join(err, totalsErr); err != nil || unfinished == 0 {
		return "", err
	}
	return fmt.Sprintf("has %d unfinished run(s), which would never be written; let them finish or dismiss them (`motlan runs --shop %s`)",
		unfinished, shop.Slug), nil
}

// leftBehindByMove looks only for webhooks that the backup may lack. The new installation has the rest, and polls by itself.
func (p *process) leftBehindByMove(ctx context.Context, shop *config.Shop, backup time.Time) (string, error) {
	for _, source := range config.InOrder(shop.Sources) {
		last, err := p.bus.LastEventTime(ctx, shop.ID(), source.Name)
		if err != nil {
			return "", err
		}
		if !source.Descriptor.NoWebhook && last.After(backup) {
			return fmt.Sprintf("its source %s has had webhooks here since the backup of %s, which the new installation lacks; "+
				"have them sent there (`motlan events --shop %s`)", source.Name, backup.Local().Format(time.RFC3339), shop.Slug), nil
		}
	}
	return "", nil
}
