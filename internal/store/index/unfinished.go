package index

import (
	"context"

	"github.com/motlan/motlan/internal/core/run"
)

// Unfinished lists the ids of the runs that have a job or are dead.
func (x *Index) Unfinished(ctx context.Context) ([]string, error) {
	return collect(ctx, x, only[string],
		"SELECT id FROM runs INDEXED BY runs_by_state WHERE state IN (?, ?, ?, ?)", run.New, run.Running, run.Waiting, run.Dead)
}
