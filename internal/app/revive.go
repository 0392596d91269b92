package app

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
)

const (
	// revivalWidth is enough writes at once to share their syncs.
	revivalWidth     = 128
	retryRevivalTime = 2 * time.Second
)

// wireRevival opens what reviveJobs needs, whichever services run here.
func (p *process) wireRevival(ctx context.Context) error {
	if !p.bus.JobsInMemory() {
		return nil
	}
	if _, err := p.sharedLedger(ctx); err != nil {
		return err
	}
	_, err := p.sharedIndex()
	return err
}

// reviveJobs queues again what was unfinished at the last stop, and reports whether it is through.
// The services run meanwhile, so no webhook waits for it.
func (p *process) reviveJobs(ctx context.Context) bool {
	revived, err := p.reviveJobless(ctx)
	if err != nil && ctx.Err() == nil {
		p.Log.Warn().Err(err).Msg("runs from before this start are still waiting for their jobs; trying again")
	} else if err == nil && revived > 0 {
		p.Log.Info().Int("runs", revived).Msg("queued the unfinished runs again")
	}
	return err == nil
}

// keepRevivingJobs outlasts an index that is being rebuilt, or a full disk.
func (p *process) keepRevivingJobs(ctx context.Context) error {
	for retry.Sleep(ctx, retryRevivalTime) {
		if p.reviveJobs(ctx) {
			break
		}
	}
	return nil
}

func (p *process) reviveJobless(ctx context.Context) (int, error) {
	if err := p.index.CatchUp(ctx); err != nil {
		return 0, err
	}
	// Runs before jobs, so that the census has the jobs of this start. One that it just misses is only replaced.
	actives, err := p.index.Actives(ctx)
	if err != nil || len(actives) == 0 {
		return 0, err
	}
	lanes, err := p.bus.LaneStates(ctx)
	if err != nil {
		return 0, err
	}
	jobless := slices.DeleteFunc(actives, func(a index.Active) bool {
		return lanes[bus.Lane{Shop: a.Shop, Destination: a.Destination}].Queued[a.ID]
	})
	slices.SortFunc(jobless, func(a, b index.Active) int { return a.JobSince.Compare(b.JobSince) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(revivalWidth)
	for _, a := range jobless {
		group.Go(func() error {
			if err := p.ledger.Revive(ctx, a.ID); !errors.Is(err, kv.ErrUnreadable) {
				return err
			}
			return nil // one damaged record must not hold up the rest, and the sweep reports it
		})
	}
	return len(jobless), group.Wait()
}
