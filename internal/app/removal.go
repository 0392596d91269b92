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

// checkRemovals refuses a config that drops a shop with unfinished runs. A process with no index cannot tell.
func (p *process) checkRemovals(ctx context.Context, c *config.Config) error {
	var removed []*config.Shop
	for _, shop := range config.InOrder(p.live.Get().Shops) {
		if c.ShopByID(shop.ID()) == nil {
			removed = append(removed, shop)
		}
	}
	if len(removed) == 0 || p.index == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, countRunsTime)
	defer cancel()
	err := p.index.CatchUp(ctx)
	totals, totalsErr := p.index.Totals(ctx)
	if err := errors.Join(err, totalsErr); err != nil {
		return fmt.Errorf("cannot tell whether a removed shop has unfinished runs: %w; try again, or use --force", err)
	}
	unfinished := map[string]int{}
	for _, total := range totals {
		if total.State != run.Done && total.State != run.Closed {
			unfinished[total.Shop] += total.Runs
		}
	}
	var refusals []error
	for _, shop := range removed {
		if n := unfinished[shop.ID()]; n > 0 {
			refusals = append(refusals, fmt.Errorf("the shop %s is removed, but has %d unfinished run(s), which would never be written; "+
				"let them finish or dismiss them (`motlan runs --shop %[1]s`), or use `motlan reload --force`", shop.Slug, n))
		}
	}
	return errors.Join(refusals...)
}
