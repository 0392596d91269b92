package index

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Death is what the alerts need of a dead run.
type Death struct {
	ID, Shop, Assignee string
	Class              pb.Class
	At                 time.Time
}

// Deaths lists the dead runs in the order they died.
func (x *Index) Deaths(ctx context.Context) ([]Death, error) {
	return collect(ctx, x, func(d *Death) []any { return []any{&d.ID, &d.Shop, &d.Assignee, &d.Class, scanTime(&d.At)} },
		"SELECT id, shop, assignee, class, died_at FROM runs INDEXED BY runs_by_state WHERE state = ? ORDER BY died_at",
		run.Dead)
}

// A Period sums up the runs that a shop opened in it.
type Period struct {
	Runs, Manual int
	// Slowest is the longest that one took to finish with no person's help.
	Slowest time.Duration
}

// Period covers the time from from, up to but not including to.
func (x *Index) Period(ctx context.Context, shop string, from, to time.Time) (Period, error) {
	return single(collect(ctx, x, func(p *Period) []any { return []any{&p.Runs, &p.Manual, &p.Slowest} }, `
		SELECT count(*), count(*) FILTER (WHERE manual),
			coalesce(max(finished_at - created_at) FILTER (WHERE finished_at AND NOT manual), 0)
		FROM runs INDEXED BY runs_by_shop WHERE shop = ? AND created_at >= ? AND created_at < ?`,
		shop, nanos(from), nanos(to)))
}

// Outputs counts a flow's runs in some period, and those of them that got a reply which missed its schema.
type Outputs struct{ Runs, Bad int }

// Outputs covers the same time as Period.
func (x *Index) Outputs(ctx context.Context, shop, flow string, from, to time.Time) (Outputs, error) {
	return single(collect(ctx, x, func(o *Outputs) []any { return []any{&o.Runs, &o.Bad} }, `
		SELECT count(*), count(*) FILTER (WHERE bad_outputs)
		FROM runs INDEXED BY runs_by_shop WHERE shop = ? AND flow = ? AND created_at >= ? AND created_at < ?`,
		shop, flow, nanos(from), nanos(to)))
}

// Started reports whether an event has started a run of a flow since a time. A run that reconciliation opened does
// not count, nor does a cancellation that found no run and was stored as a closed one.
func (x *Index) Started(ctx context.Context, shop, flow string, since time.Time) (bool, error) {
	return single(collect(ctx, x, func(started *bool) []any { return []any{started} }, `
		SELECT EXISTS (SELECT 1 FROM runs INDEXED BY runs_by_shop WHERE shop = ? AND created_at >= ? AND flow = ?
			AND event_sequence != 0 AND NOT (state = ? AND finished_at <= created_at))`,
		shop, nanos(since), flow, run.Closed))
}

// FirstEvent returns when a source's first event since a time came, or zero if none has.
func (x *Index) FirstEvent(ctx context.Context, shop, source string, since time.Time) (time.Time, error) {
	return single(collect(ctx, x, func(at *time.Time) []any { return []any{scanTime(at)} }, `
		SELECT coalesce((SELECT received_at FROM events INDEXED BY events_by_shop
			WHERE shop = ? AND source = ? AND received_at >= ? ORDER BY sequence LIMIT 1), 0)`,
		shop, source, nanos(since)))
}
