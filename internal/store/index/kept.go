package index

import (
	"context"
	"time"
)

// DeadWithEventBefore lists the ids of the dead runs whose event is still stored, and came before a time.
func (x *Index) DeadWithEventBefore(ctx context.Context, before time.Time) ([]string, error) {
	return collect[string](ctx, x, `
		SELECT runs.id FROM runs INDEXED BY runs_dead_by_time JOIN events ON events.sequence = runs.event_sequence
		WHERE `+isDead+` AND received_at < ?`, Time{before})
}

// HasDeadOfEvent reports whether a dead run's record came in the event with this sequence.
func (x *Index) HasDeadOfEvent(ctx context.Context, sequence uint64) (bool, error) {
	return first[bool](ctx, x, "SELECT 1 FROM runs INDEXED BY runs_by_event WHERE event_sequence = ? AND "+isDead+" LIMIT 1", sequence)
}
