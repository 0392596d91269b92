package index

import (
	"context"
	"time"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Cause is the dead runs of one class in one flow of one shop.
type Cause struct {
	Shop, Flow string
	Class      pb.Class
	Runs       int
	// Since is when the oldest was opened.
	Since time.Time
}

// Causes sums up the dead runs, oldest first.
func (x *Index) Causes(ctx context.Context) ([]Cause, error) {
	return collect(ctx, x, func(c *Cause) []any { return []any{&c.Shop, &c.Flow, &c.Class, &c.Runs, moment(&c.Since)} }, `
		SELECT shop, flow, class, count(*), min(created_at) FROM runs INDEXED BY runs_dead WHERE `+isDead+`
		GROUP BY 1, 2, 3 ORDER BY 5, 1, 2, 3`)
}

// isDead is spelt as in the schema, or SQLite would not use the index runs_dead.
const isDead = "state = 5"

// An Hour counts the runs opened in it, and those of them that needed a person.
type Hour struct {
	Start        time.Time
	Runs, Manual int
}

// Hours lists a shop's busy hours since a time. With no shop it adds up all.
func (x *Index) Hours(ctx context.Context, shop string, since time.Time) ([]Hour, error) {
	var c conditions
	c.add("start >= ?", nanos(since))
	equal(&c, "shop", shop)
	return collect(ctx, x, func(h *Hour) []any { return []any{moment(&h.Start), &h.Runs, &h.Manual} },
		"SELECT start, sum(runs), sum(manual) FROM hours"+c.where()+" GROUP BY start HAVING sum(runs) > 0", c.args...)
}
