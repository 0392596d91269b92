package index

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Total is how many runs of a shop are in a state.
type Total struct {
	Shop  string
	State pb.State
	Runs  int
}

// Totals counts all runs, leaving out the zeros.
func (x *Index) Totals(ctx context.Context) ([]Total, error) {
	return collect(ctx, x, func(t *Total) []any { return []any{&t.Shop, &t.State, &t.Runs} },
		"SELECT shop, state, runs FROM totals WHERE runs > 0")
}

// A Volume is how many runs a shop opened in some period, and how many of them needed a person.
type Volume struct {
	Shop         string
	Runs, Manual int
}

// Volumes counts the runs opened since a time, for every shop that has any run.
func (x *Index) Volumes(ctx context.Context, since time.Time) ([]Volume, error) {
	return collect(ctx, x, func(v *Volume) []any { return []any{&v.Shop, &v.Runs, &v.Manual} }, `
		SELECT shops.shop, count(created_at), count(*) FILTER (WHERE manual)
		FROM (SELECT DISTINCT shop FROM totals) AS shops
		LEFT JOIN runs INDEXED BY runs_by_shop ON runs.shop = shops.shop AND created_at >= ?
		GROUP BY shops.shop`, nanos(since))
}

// A Backlog is the runs of a shop whose next step calls one destination.
type Backlog struct {
	Shop, Destination string
	// Runs counts them all, and Running those whose call may be in flight.
	Runs, Running int
	// Since is when the step that has waited longest became the next one.
	Since time.Time
}

// Backlogs sums up the active runs.
func (x *Index) Backlogs(ctx context.Context) ([]Backlog, error) {
	fields := func(b *Backlog) []any { return []any{&b.Shop, &b.Destination, &b.Runs, &b.Running, moment(&b.Since)} }
	return collect(ctx, x, fields, `
		SELECT shop, destination, count(*), count(*) FILTER (WHERE state = ?), min(job_since)
		FROM runs INDEXED BY runs_active WHERE `+isActive+" GROUP BY shop, destination", run.Running)
}

// A Pile is the dead runs of a flow that died in one step, or before any.
type Pile struct {
	Shop, Flow, Step string
	Runs             int
}

// Piles sums up the dead runs.
func (x *Index) Piles(ctx context.Context) ([]Pile, error) {
	return collect(ctx, x, func(p *Pile) []any { return []any{&p.Shop, &p.Flow, &p.Step, &p.Runs} },
		"SELECT shop, flow, step, count(*) FROM runs INDEXED BY runs_dead WHERE "+isDead+" GROUP BY 1, 2, 3")
}
