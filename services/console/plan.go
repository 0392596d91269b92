package console

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/services/console/plan"
)

const planSince = "7d"

// A Candidate is the config on disk, which is not in force.
type Candidate struct {
	*config.Config
	// Refusal is why a reload without force would refuse it, or nil.
	Refusal error
}

// readCandidate is Options.Candidate, with a config's problems as a refusal.
func (o *operations) readCandidate(ctx context.Context) (Candidate, error) {
	candidate, err := o.Candidate(ctx)
	if _, refused := errors.AsType[config.Problems](err); refused {
		err = invalid(phrase.New("plan.unreadable", "Problems", err))
	}
	return candidate, err
}

func (o *operations) plan(ctx context.Context, in *onAll[api.PlanRequest]) (none api.Plan, _ error) {
	if !o.planning.TryLock() { // each takes every core
		return none, conflict(phrase.New("plan.busy"))
	}
	defer o.planning.Unlock()
	request, running := orZero(in.Body), o.Config.Get()
	candidate, err := o.readCandidate(ctx)
	if err != nil {
		return none, err
	}
	p := plan.Planner{Stores: o.Stores, Before: running, After: candidate.Config, Language: languageOf(ctx)}
	p.Changes = candidate.ChangesSince(running)
	zone := time.Local
	if request.Shop != "" {
		shop := candidate.Shops[request.Shop]
		if shop == nil {
			if shop, err = findShop(running, request.Shop); err != nil {
				return none, err
			}
		}
		p.Shop, zone = shop.ID(), shop.Timezone.Location
	}
	since, err := parseSince(cmp.Or(request.Since, planSince), o.Bus.Now(), zone)
	if err != nil {
		return none, err
	}
	result, err := p.Plan(ctx, since)
	if errors.Is(err, plan.ErrTooMany) {
		return none, invalid(plan.ErrTooMany)
	}
	if result.Changes = changesOf(running, candidate.Config); candidate.Refusal != nil {
		result.Refusal = candidate.Refusal.Error()
	}
	return result, err
}

func changesOf(before, after *config.Config) []api.ConfigChange {
	changes := []api.ConfigChange{}
	for _, change := range after.ChangesSince(before) {
		changes = append(changes, api.ConfigChange{Kind: change.Kind, Path: strings.Join(change.Path, ".")})
	}
	return changes
}
