package api

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/motlan/motlan/internal/core/run"
)

// FindRun returns the id of the one run that name names: by its id, its key or its label.
// within may narrow the search to a shop or a flow.
func (c Client) FindRun(ctx context.Context, name string, within RunQuery) (string, error) {
	const maxListed = 10
	if name = strings.TrimSpace(name); run.ValidID(name) {
		return name, nil
	}
	within.Q, within.Whole, within.Limit = name, true, maxListed
	list, err := c.Runs(ctx, within)
	switch {
	case err != nil:
		return "", err
	case list.Stale:
		return "", errors.New("the index is catching up; give the run's id, or try again in a moment")
	case len(list.Runs) == 0:
		return "", fmt.Errorf("no run has the id, key or label %q; `motlan runs --q` finds part of one, "+
			"and `motlan events` says why an order started no run", name)
	case len(list.Runs) == 1:
		return list.Runs[0].ID, nil
	}
	var choices strings.Builder
	for _, r := range list.Runs {
		fmt.Fprintf(&choices, "  %s (shop %s, flow %s, %s)\n", r.ID, r.Shop, r.Flow, r.State)
	}
	return "", fmt.Errorf("%q names more than one run:\n%sgive the id, or add --shop or --flow", name, &choices)
}
