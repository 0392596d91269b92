package poll

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxLate is how late a tick may be and still fire beside a newer one.
	maxLate = time.Minute
	// retryAfter is when a failed poll is tried again, if no tick comes sooner.
	retryAfter = 5 * time.Minute
)

func isDue(s Source, state *pb.PollState, now time.Time) bool {
	return calendar.LastTick(s.Source, now).After(state.DoneFor.AsTime()) || clockWentBack(state, now) ||
		state.FailedAt != nil && now.Sub(state.FailedAt.AsTime()) >= retryAfter
}

// clockWentBack reports whether the state was stored under a clock that was ahead, and has been put right since.
func clockWentBack(state *pb.PollState, now time.Time) bool {
	return state.DoneFor.AsTime().Sub(now) > maxLate
}

// rewind keeps a source from being silent until the clock has caught up, and a poll from passing over those hours.
// When the last poll truly began is not known, so the cursor goes as far behind now as it was ahead.
func rewind(state *pb.PollState, now time.Time) {
	behind := func(t *timestamppb.Timestamp) *timestamppb.Timestamp {
		if ahead := t.AsTime().Sub(now); ahead > 0 {
			return timestamppb.New(now.Add(-ahead))
		}
		return t
	}
	state.DoneFor, state.Cursor = timestamppb.New(now), behind(state.Cursor)
	if state.Since == nil && state.FirstFrom.AsTime().After(now) {
		state.FirstFrom = state.DoneFor
	}
	if state.FailedAt != nil {
		state.FailedAt = state.DoneFor
	}
}

// tickIfDue needs no lease, which would hold ticks up after a crash: every process makes the same event of a tick,
// and EVENTS stores it once.
func (p *Poller) tickIfDue(ctx context.Context, s Source) error {
	state, err := p.state(ctx, s)
	if err != nil {
		return err
	}
	now := p.Bus.Now()
	upSince := slices.MaxFunc([]time.Time{p.upSince, now.Add(-maxLate)}, time.Time.Compare)
	for _, tick := range calendar.DueTicks(s.Source, state.DoneFor.AsTime(), upSince, now) {
		if err := p.publishTick(ctx, s, tick); err != nil {
			return err
		}
	}
	_, _, err = p.states.Change(ctx, s.key(), func(state *pb.PollState) bool {
		later := now.After(state.DoneFor.AsTime())
		state.DoneFor, state.FailedAt = timestamppb.New(now), nil // a source of this name may have been a poll
		return later
	})
	return err
}

func (p *Poller) publishTick(ctx context.Context, s Source, tick time.Time) error {
	local := tick.In(s.Zone.Location)
	record := map[string]any{"time": local.Format(time.RFC3339), "date": local.Format(time.DateOnly)}
	_, err := p.Bus.PublishEvent(ctx, s.event([]byte(expr.Encode(record)), local.Format(time.RFC3339)))
	return err
}
