package watchdog

import (
	"cmp"
	"context"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
)

// The sweep's allowances, in ack waits.
const (
	// publishGrace is for whoever changed a run to publish what follows, or to be redelivered and do so.
	publishGrace = 2
	// reloadGrace is for a reload to reach every process.
	reloadGrace = 6
)

// A sweeper is the backstop for lost messages. The index and the census only point at suspects: each is
// judged again on its record in the ledger, and a healthy run costs no request.
type sweeper struct {
	*watchdog
	strayRoutes strays[index.Route]
	strayLanes  strays[bus.Lane]
}

func newSweeper(w *watchdog) *sweeper { return &sweeper{watchdog: w} }

// A round is one sweep. It goes on after a failure, since one damaged record must not shield the rest.
type round struct {
	*sweeper
	config *config.Config
	now    time.Time
	err    error // the first
}

func (s *sweeper) sweep(ctx context.Context, c *config.Config) error {
	r := &round{sweeper: s, config: c, now: s.Bus.Now()}
	if err := s.Index.CatchUp(ctx); err != nil {
		return err
	}
	// Runs before jobs: a run that has not changed since it was listed has its job in the census, or none.
	actives, err := s.Index.Actives(ctx)
	if err != nil {
		return err
	}
	lanes, err := s.Bus.LaneStates(ctx)
	if err != nil {
		return err
	}
	r.buryExhausted(ctx, lanes)
	r.mendRuns(ctx, actives, lanes)
	r.clearLanes(ctx, lanes)
	r.announceUntold(ctx)
	r.tellChanges(ctx)
	return r.err
}

func (r *round) note(err error) { r.err = cmp.Or(r.err, err) }

// ago is the time some ack waits before the round began.
func (r *round) ago(ackWaits time.Duration) time.Time {
	return r.now.Add(-ackWaits * r.Bus.Settings.AckWait.Duration)
}

// buryExhausted does what a lost advisory would have brought about.
func (r *round) buryExhausted(ctx context.Context, lanes map[bus.Lane]bus.LaneState) {
	for lane, census := range lanes {
		jobs, err := r.Bus.ExhaustedJobs(ctx, lane, census)
		r.note(err)
		for _, job := range jobs {
			r.note(r.bury(ctx, job))
		}
	}
}

// clearLanes removes what is left of the lanes that no step uses any more.
func (r *round) clearLanes(ctx context.Context, lanes map[bus.Lane]bus.LaneState) {
	used := map[bus.Lane]bool{}
	for _, shop := range r.config.Shops {
		for _, to := range r.config.DestinationsOf(shop) {
			used[bus.Lane{Shop: shop.ID(), Destination: to.Name}] = true
		}
	}
	for lane := range lanes {
		if !used[lane] && r.strayLanes.since(lane, r.now).Before(r.ago(reloadGrace)) {
			r.Log.Info().Str("shop", lane.Shop).Str("destination", lane.Destination).Msg("clearing a queue that no step uses")
			r.note(r.Bus.ClearLane(ctx, lane))
		}
	}
	r.strayLanes.forgetOthers()
}

// announceUntold publishes again the dead letters that seem lost. Should the stream drop one as a copy,
// it is still untold at a later round.
func (r *round) announceUntold(ctx context.Context) {
	ids, err := r.Index.Untold(ctx, r.ago(publishGrace))
	if r.note(err); len(ids) == 0 {
		return
	}
	unread, err := r.Bus.DeadLettersUnread(ctx)
	if r.note(err); unread > 0 {
		return // they may be among those
	}
	for _, id := range ids {
		e, err := r.Ledger.Get(ctx, id)
		if err == nil && e.Death != nil {
			err = r.Ledger.Publish(ctx, e.Run)
		}
		r.note(unlessGone(err))
	}
}

func (r *round) tellChanges(ctx context.Context) {
	ids, err := r.Index.OwingChangeNotice(ctx)
	r.note(err)
	for _, id := range ids {
		r.note(r.tellChange(ctx, r.config, id))
	}
}

// strays remembers since when things have been missing from the config, round after round.
type strays[K comparable] struct{ last, next map[K]time.Time }

func (s *strays[K]) since(key K, now time.Time) time.Time {
	if s.next == nil {
		s.next = map[K]time.Time{}
	}
	s.next[key] = cmp.Or(s.last[key], now)
	return s.next[key]
}

// forgetOthers ends a round: what was not asked about in it is no longer a stray.
func (s *strays[K]) forgetOthers() { s.last, s.next = s.next, nil }
