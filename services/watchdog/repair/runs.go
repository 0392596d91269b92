package repair

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// repairRuns deals with the active runs that cannot go on by themselves.
func (r *round) repairRuns(ctx context.Context, actives []index.Active, lanes map[bus.Lane]bus.LaneState) {
	r.actives += len(actives)
	routes := map[index.Route][]index.Active{}
	for _, a := range actives {
		routes[a.Route] = append(routes[a.Route], a)
	}
	shortestFirst := func(a, b index.Route) int { return len(routes[a]) - len(routes[b]) }
	for _, route := range slices.SortedFunc(maps.Keys(routes), shortestFirst) {
		runs := routes[route]
		if to := destinationOf(r.config, route); to != nil {
			r.repairRoute(ctx, to, runs, lanes[bus.Lane{Shop: route.Shop, Destination: route.Destination}])
		} else if r.removedRoutes.since(route, r.now).Before(r.ago(bus.ReloadGrace)) {
			for _, a := range runs {
				r.repair(ctx, a, "a run's step was removed or moved", r.reroute)
			}
		}
	}
}

// destinationOf returns nil if the config no longer has the route, for the step or for a correction of it.
func destinationOf(c *config.Config, route index.Route) *config.Destination {
	f, ok := flow.Find(c, route.Shop, route.Flow)
	if !ok || f.StepByID(route.Step) == nil {
		return nil
	}
	step := f.StepByID(route.Step)
	for _, call := range append(step.Corrections(), step) {
		if call.To == route.Destination {
			return f.To(call)
		}
	}
	return nil
}

func (r *round) repairRoute(ctx context.Context, to *config.Destination, runs []index.Active, lane bus.LaneState) {
	g, err := r.Gates.Read(ctx, to)
	if r.keepFirst(err); err != nil {
		return
	}
	for _, a := range runs {
		switch g := g.For(a.Shop); {
		case r.now.Sub(a.JobSince.Time) >= to.MaxWait.Duration && g.Waited(a.JobSince.Time, r.now) >= to.MaxWait.Duration:
			r.repair(ctx, a, "a run has waited max_wait", func(waiting *pb.Run) bool { return r.expire(waiting, g) })
		case !lane.Unlisted && !lane.Queued[a.ID] && a.UpdatedAt.Before(r.ago(publishGrace)):
			r.repair(ctx, a, "replaced a job that was gone", r.revive)
		}
	}
}

// repair applies fix to a run that is still as the index had it, unless its call is in flight.
func (r *round) repair(ctx context.Context, a index.Active, why string, fix func(*pb.Run) bool) {
	if r.repairs[a.Shop] >= r.turn {
		r.unfinished = true
		return
	}
	var repaired bool
	e, err := r.Ledger.Change(ctx, a.ID, func(current *pb.Run) error {
		repaired = current.Job != nil && current.UpdatedAt.AsTime().Equal(a.UpdatedAt.Time) && !r.calling(current) && fix(current)
		if !repaired {
			return ledger.ErrUnchanged
		}
		return nil
	})
	if r.keepFirst(kv.IgnoreNotFound(err)); err == nil && repaired {
		r.repairs[a.Shop]++
		r.logRun(e.Run).Msg(why)
	}
}

// calling reports whether a writer may still come back with the outcome of an open intent.
func (r *round) calling(active *pb.Run) bool {
	intent := run.Unsettled(active).GetIntent()
	timeout := time.Duration(intent.GetTimeoutMs()) * time.Millisecond
	return intent != nil && intent.At.AsTime().Add(timeout).After(r.ago(publishGrace))
}

func (r *round) revive(jobless *pb.Run) bool {
	run.Revive(jobless, r.Ledger.Now())
	return true
}

func (r *round) reroute(active *pb.Run) bool {
	f, ok := flow.Of(r.config, active)
	switch {
	case ok:
		return run.Realign(active, f.Plan(), r.Ledger.Now())
	case f.Shop == nil:
		run.Kill(active, run.ClassConfig, phrase.New("run.shop_gone", "Shop", active.Shop), r.Ledger.Now())
	default:
		run.Kill(active, run.ClassConfig, phrase.New("run.flow_unused", "Flow", active.Flow), r.Ledger.Now())
	}
	return true
}

func (r *round) expire(waiting *pb.Run, g gate.Gate) bool {
	reason := phrase.New("run.waited", "To", g.To.Name)
	if attempts := run.Current(waiting).GetAttempts(); len(attempts) > 0 {
		reason = phrase.Join(reason, phrase.New("run.last_attempt").Because(phrase.From(attempts[len(attempts)-1])))
	} else if shut := g.For(waiting.Shop).Shut(r.now); len(shut) > 0 {
		reason = phrase.New("run.waited_behind", "To", g.To.Name, "Gate", shut[len(shut)-1].Kind)
	}
	run.Kill(waiting, run.ClassExhausted, reason, r.Ledger.Now())
	return true
}
