// Package repair finds the runs that cannot go on by themselves, after a crash, a lost message or a reload,
// and queues them again or makes them dead letters.
package repair

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// publishGrace is how many ack waits whoever changed a run has to publish what follows, or to be redelivered and do so.
const publishGrace = 2

// A Sweeper makes up for lost messages. The index and the list of jobs only point at runs that may be stuck: each
// is checked again on its record in the ledger, and a healthy run costs no request. Its sweeps must not overlap.
type Sweeper struct {
	monitor.Stores
	Log zerolog.Logger

	removedRoutes removed[index.Route]
	removedLanes  removed[bus.Lane]
}

// A round looks at every lane and active run once. It goes on after a failure, since one damaged record must not stop the repair of the others.
type round struct {
	*Sweeper
	config *config.Config
	now    time.Time
	err    error // the first

	turn    int            // how many runs of one shop it may repair
	repairs map[string]int // by shop
	actives int
	// unfinished says that a shop had more to repair than its turn.
	unfinished bool
}

// A shop's turn is at least shortestTurn repairs. It grows with the active runs, since each round lists them all.
const shortestTurn, activesPerRepair = 100, 50

// Sweep repairs all that it finds, and returns the first failure. Shops take turns: it goes round again while one has
// more, so a neighbour's run waits for one turn, even if it gets stuck meanwhile.
func (s *Sweeper) Sweep(ctx context.Context, c *config.Config) (err error) {
	for turn := shortestTurn; ; {
		r := &round{Sweeper: s, config: c, now: s.Bus.Now(), turn: turn, repairs: map[string]int{}}
		if err = cmp.Or(err, r.sweep(ctx)); !r.unfinished || ctx.Err() != nil {
			return err
		}
		turn = max(shortestTurn, r.actives/activesPerRepair)
	}
}

func (r *round) sweep(ctx context.Context) error {
	listsAll, err := r.Index.CatchUpInTurn(ctx)
	if err != nil {
		return err
	}
	// A run that has not changed since well before now has its job in the census, or none.
	used := usedLanes(r.config)
	lanes, err := r.Bus.LaneStates(ctx, used...)
	if err != nil {
		return err
	}
	r.removeAllExhausted(ctx, lanes)
	if err := r.Index.Actives(ctx, func(page []index.Active) { r.repairRuns(ctx, page, lanes) }); err != nil {
		return err
	}
	r.removedRoutes.forgetOthers()
	for _, lane := range used {
		delete(lanes, lane)
	}
	if listsAll && !r.unfinished { // else some of their runs have yet to be moved
		r.clearLanes(ctx, lanes)
	}
	r.republishUntold(ctx)
	return r.err
}

func (r *round) keepFirst(err error) { r.err = cmp.Or(r.err, err) }

// ago is the time some ack waits before the round began.
func (r *round) ago(ackWaits time.Duration) time.Time {
	return r.now.Add(-ackWaits * r.Bus.Settings.AckWait.Duration)
}

// removeAllExhausted does what JobExhausted does, in case an advisory was lost.
func (r *round) removeAllExhausted(ctx context.Context, lanes map[bus.Lane]bus.LaneState) {
	for lane, census := range lanes {
		jobs, err := r.Bus.ExhaustedJobs(ctx, lane, census)
		r.keepFirst(err)
		for _, job := range jobs {
			r.keepFirst(r.removeExhausted(ctx, job))
		}
	}
}

func usedLanes(c *config.Config) (lanes []bus.Lane) {
	for _, shop := range c.Shops {
		for _, to := range c.DestinationsOf(shop) {
			lanes = append(lanes, bus.Lane{Shop: shop.ID(), Destination: to.Name})
		}
	}
	return lanes
}

// clearLanes removes what is left of lanes that no step uses any more.
func (r *round) clearLanes(ctx context.Context, unused map[bus.Lane]bus.LaneState) {
	for lane := range unused {
		if r.removedLanes.since(lane, r.now).Before(r.ago(bus.ReloadGrace)) {
			r.Log.Info().Str("shop", lane.Shop).Str("destination", lane.Destination).Msg("clearing a queue that no step uses")
			r.keepFirst(r.Bus.ClearLane(ctx, lane))
		}
	}
	r.removedLanes.forgetOthers()
}

// republishUntold publishes again the dead letters that seem lost. Should the stream drop one as a copy,
// it is still untold at a later round.
func (r *round) republishUntold(ctx context.Context) {
	ids, err := r.Index.UnannouncedDeaths(ctx, r.ago(publishGrace))
	if r.keepFirst(err); len(ids) == 0 {
		return
	}
	unread, err := r.Bus.DeadLettersUnread(ctx)
	if r.keepFirst(err); unread > 0 {
		return // they may be among those
	}
	for _, id := range ids {
		e, err := r.Ledger.Get(ctx, id)
		if err == nil && e.Death != nil {
			err = r.Ledger.Publish(ctx, e.Run)
		}
		r.keepFirst(kv.IgnoreNotFound(err))
	}
}

// removed remembers, from round to round, since when routes or lanes have been missing from the config.
type removed[K comparable] struct{ last, next map[K]time.Time }

func (s *removed[K]) since(key K, now time.Time) time.Time {
	if s.next == nil {
		s.next = map[K]time.Time{}
	}
	s.next[key] = cmp.Or(s.last[key], now)
	return s.next[key]
}

// forgetOthers ends a round: it forgets each key that since was not called with.
func (s *removed[K]) forgetOthers() { s.last, s.next = s.next, nil }

func (s *Sweeper) logRun(r *pb.Run) *zerolog.Event {
	return s.Log.Warn().Str("shop", r.Shop).Str("flow", r.Flow).Str("run", r.Id).Str("state", r.State.Name())
}
