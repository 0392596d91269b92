package index

import (
	"context"
	"time"

	"github.com/motlan/motlan/internal/core/run"
)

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
	return single(collect(ctx, x, func(at *time.Time) []any { return []any{moment(at)} }, `
		SELECT coalesce((SELECT received_at FROM events INDEXED BY events_by_shop
			WHERE shop = ? AND source = ? AND received_at >= ? ORDER BY sequence LIMIT 1), 0)`,
		shop, source, nanos(since)))
}
