package flow

import (
	"sync"
	"sync/atomic"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
)

// outlines has the outline of each flow, for each shop, under one config.
type outlines struct {
	config *config.Config
	byUse  sync.Map // of run.Plan
}

type use struct {
	flow *config.Flow
	shop *config.Shop
}

// lastOutlines is for the config that was last used. A config never changes, and a reload makes another.
var lastOutlines atomic.Pointer[outlines]

// outline is newOutline, made once. It must not be changed.
func (f Flow) outline() run.Plan {
	known := lastOutlines.Load()
	if known == nil || known.config != f.Config {
		known = &outlines{config: f.Config}
		lastOutlines.Store(known)
	}
	plan, found := known.byUse.Load(use{f.Flow, f.Shop})
	if !found {
		plan, _ = known.byUse.LoadOrStore(use{f.Flow, f.Shop}, f.newOutline())
	}
	return plan.(run.Plan)
}
