// Package plan plays stored events and unfinished runs under two configs, and counts the runs that would differ.
// It only reads.
package plan

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/decode"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxWorkers bounds how many events are decoded at once.
const maxWorkers = 4

// A Planner compares two configs.
type Planner struct {
	monitor.Stores
	Before, After *config.Config
	// Changes are the keys in which they differ.
	Changes []decode.Change
	// Shop is a stored name, or empty for every shop.
	Shop     string
	Language string
}

// Plan reads the events since a time.
func (p Planner) Plan(ctx context.Context, since time.Time) (plan api.Plan, err error) {
	if err := p.Index.CatchUp(ctx); err != nil {
		return plan, err
	}
	if plan.Unfinished, err = p.unfinished(ctx); err != nil {
		return plan, err
	}
	t := newTally()
	plan.Since = since
	if plan.Events, err = p.playEvents(ctx, since, t); err == nil {
		err = p.playLives(ctx, t)
	}
	counts := t.counts()
	plan.Same, plan.Differ, plan.Dead, plan.Rekeyed = counts[same], counts[differ], counts[dead], counts[rekeyed]
	plan.Effects = t.effects(p.Language)
	return plan, err
}

func workers(ctx context.Context) (*errgroup.Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(fair.Cores, maxWorkers))
	return group, ctx
}

// stored returns a run from the ledger, or nil if there is none.
func (p Planner) stored(ctx context.Context, id string) (*pb.Run, error) {
	entry, err := p.Ledger.Get(ctx, id)
	if errors.Is(err, kv.ErrNotFound) {
		return nil, nil
	}
	return entry.Run, err
}
