package app

import (
	"context"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/rename"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	"github.com/motlan/motlan/internal/store/mirror"
)

// keepPauses pauses each destination that was paused under another name, or whose shop is. Every process that may
// call one does so before it puts c in force; the others may not touch the gates.
func (p *process) keepPauses(ctx context.Context, c *config.Config, names rename.Names) error {
	if !p.runs("writer") && !p.runs("watchdog") && !p.runs("console") {
		return nil
	}
	gates, err := gatestore.Open(ctx, p.bus)
	if err != nil {
		return err
	}
	for _, shop := range c.Shops {
		if err := gates.KeepShopPaused(ctx, c, shop); err != nil {
			return err
		}
	}
	for id, to := range c.AllDestinations() {
		for _, oldID := range names.Destinations[id].Replaces {
			if paused, err := gates.InheritPause(ctx, to, oldID); err != nil {
				return err
			} else if paused {
				p.Log.Warn().Str("destination", id).Str("was", oldID).Msg("paused, as it was under its old name; `motlan resume` ends that")
			}
		}
	}
	return nil
}

// guessRenames makes up for the destinations that an earlier release did not store with its names: a step's
// destination that has never been called may replace one of the same owner that has a gate and is gone.
func (p *process) guessRenames(ctx context.Context, c *config.Config, names rename.Names) error {
	if !p.runs("watchdog") && !p.runs("console") { // the others may not list the gates
		return nil
	}
	gates, err := mirror.Of(p.bus, bus.Gates).Read(ctx)
	gone := map[string][]string{} // by owner
	for id := range gates {
		if _, stays := names.Destinations[id]; !stays {
			gone[config.OwnerOf(id)] = append(gone[config.OwnerOf(id)], id)
		}
	}
	for _, shop := range c.Shops {
		for _, to := range c.DestinationsOf(shop) {
			if _, called := gates[to.ID]; !called {
				entry := names.Destinations[to.ID]
				entry.Replaces = gone[config.OwnerOf(to.ID)]
				names.Destinations[to.ID] = entry
			}
		}
	}
	return err
}
