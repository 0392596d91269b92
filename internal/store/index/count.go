package index

import (
	"cmp"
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
	return collect[Total](ctx, x, "SELECT shop, state, runs FROM totals WHERE runs > 0")
}

// A Volume is how many runs a shop opened in some period, and how many of them needed a person.
type Volume struct {
	Shop         string
	Runs, Manual int
}

// Volumes counts the runs opened since a time, for every shop that has any run.
func (x *Index) Volumes(ctx context.Context, since time.Time) ([]Volume, error) {
	return collect[Volume](ctx, x, `
		SELECT shops.shop, count(created_at) AS runs, count(*) FILTER (WHERE manual) AS manual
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
	Since Time
}

// Backlogs sums up the runs that have a job.
func (x *Index) Backlogs(ctx context.Context) ([]Backlog, error) {
	return collect[Backlog](ctx, x, `
		SELECT shop, destination, count(*) AS runs, count(*) FILTER (WHERE state = ?) AS running, min(job_since) AS since
		FROM runs INDEXED BY runs_active WHERE `+isActive+" GROUP BY shop, destination", run.Running)
}

// A DeadCount is the dead runs of a flow that died in one step, or before any.
type DeadCount struct {
	Shop, Flow, Step string
	// Direction is set for those that died in a correction of the step.
	Direction pb.Direction
	Runs      int
}

// DeadCounts sums up the dead runs.
func (x *Index) DeadCounts(ctx context.Context) ([]DeadCount, error) {
	return collect[DeadCount](ctx, x,
		"SELECT shop, flow, step, direction, count(*) AS runs FROM runs INDEXED BY runs_dead WHERE "+isDead+" GROUP BY 1, 2, 3, 4")
}

// A Cause is the runs of one flow of one shop that are in the inbox for one reason.
type Cause struct {
	Shop, Flow string
	// Class is set for dead runs, and Needs for the others.
	Class pb.Class
	Needs string
	Runs  int
	// Since is when the oldest dead run was opened, or since when the others have needed a person.
	Since Time
}

// Name is the class under which the inbox lists the runs.
func (c Cause) Name() string { return cmp.Or(c.Needs, c.Class.Name()) }

// Causes sums up the runs that await a person, oldest first. Each run is in one cause.
func (x *Index) Causes(ctx context.Context) ([]Cause, error) {
	return collect[Cause](ctx, x, `
		SELECT shop, flow, class, '' AS needs, count(*) AS runs, min(created_at) AS since
		FROM runs INDEXED BY runs_dead WHERE `+isDead+` GROUP BY 1, 2, 3
		UNION ALL SELECT shop, flow, 0, needs, count(*), min(needs_since)
		FROM runs INDEXED BY runs_needing WHERE `+isNeeding+` GROUP BY 1, 2, 4
		ORDER BY 6, 1, 2, 3, 4`)
}

// These are spelt as in the schema, or SQLite would not use the indexes runs_dead and runs_needing.
const (
	isDead    = "state = 5"
	isNeeding = "needs != '' AND state != 5"
)

// An Hour counts the runs and the orders opened in it, and those of each that needed a person.
type Hour struct {
	Start                Time
	Runs, Manual         int
	Orders, ManualOrders int
}

// Hours adds up the busy hours of some shops since a time, or with nil those of all.
func (x *Index) Hours(ctx context.Context, shops []string, since time.Time) ([]Hour, error) {
	var c conditions
	c.add("start >= ?", nanos(since))
	c.among(shops)
	return collect[Hour](ctx, x, `SELECT start, sum(runs) AS runs, sum(manual) AS manual, sum(orders) AS orders,
		sum(manual_orders) AS manual_orders FROM hours`+c.where()+
		" GROUP BY start HAVING sum(runs) > 0", c.args...)
}
