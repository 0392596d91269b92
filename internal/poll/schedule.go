package poll

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/calendar"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/store/bus"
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
		if _, err := p.Bus.PublishEvent(ctx, s.tick(tick, time.Time{})); err != nil {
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

// tickOnRequest names the day's last scheduled tick if that is still to come, so that no flow gives its key away.
func (s Source) tickOnRequest(now time.Time) bus.Event {
	last := calendar.LastTick(s.Source, calendar.OnDay(s.Zone.Location, now, 1, 0).Add(-time.Second))
	if !last.After(now) {
		last = time.Time{}
	}
	return s.tick(now, last)
}

func (s Source) tick(at, scheduled time.Time) bus.Event {
	at, scheduled = at.In(s.Zone.Location), scheduled.In(s.Zone.Location)
	return s.event([]byte(expr.Encode(flow.TickRecord(at))), flow.TickDelivery(at, scheduled))
}
