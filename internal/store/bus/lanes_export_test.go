package bus

import "context"

// LaneStatesWithin is LaneStates with another bound on the jobs that it lists.
func (b *Bus) LaneStatesWithin(ctx context.Context, room int, expected ...Lane) (map[Lane]LaneState, error) {
	return b.laneStates(ctx, room, expected)
}

// OverflowAt sets how many jobs JOBS holds before long lanes overflow.
func (b *Bus) OverflowAt(jobs uint64) { b.overflow.shared = jobs }
