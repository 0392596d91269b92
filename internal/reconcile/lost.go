package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// listedStep returns the step whose write is what `reconcile.target` lists. It is nil unless an order's being
// there can mean only that, and nil for a step whose own lookup says more.
func listedStep(f flow.Flow) *config.Step {
	if f.Reconcile == nil || f.Reconcile.Target == nil {
		return nil
	}
	writes := slices.DeleteFunc(slices.Clone(f.Steps), func(s *config.Step) bool { return s.To == "" || s.Reads(f.To(s)) })
	if len(writes) > 1 { // else the target may be read through one destination and written through another
		writes = slices.DeleteFunc(writes, func(s *config.Step) bool { return s.To != f.Reconcile.Target.To })
	}
	if len(writes) != 1 || writes[0].Each != nil || writes[0].Once != nil || f.Policy(writes[0]).Lookup {
		return nil
	}
	return writes[0]
}

// targetIsReady reports whether the target's list, if it is needed, can be read and shows every call from before a loss.
func (c *RestoreCheck) targetIsReady(ctx context.Context, f flow.Flow, loss *pb.Restore) bool {
	step := listedStep(f)
	if step == nil {
		return true
	}
	g, err := c.Gates.Read(ctx, f.Config.Destination(f.Shop, f.Reconcile.Target.To))
	policy := f.Policy(step)
	return err == nil && !g.IsPaused() && c.Bus.Now().After(loss.Until.AsTime().Add(policy.Timeout+policy.Settle))
}

// checkLost lets the runs that damage may have harmed go on, each with what the target's list shows of it.
func (c *RestoreCheck) checkLost(ctx context.Context, f flow.Flow, ids []string, loss *pb.Restore) error {
	step := listedStep(f)
	if step == nil {
		return c.release(ctx, ids, func(string) *pb.Listing { return nil })
	}
	events, err := c.Bus.JS.Stream(ctx, bus.Events)
	if err != nil {
		return err
	}
	now := c.Bus.Now()
	list := &comparison{Reconciler: c.Reconciler, flow: f, window: window{now, now}, orders: keys{}, aliases: map[string]string{}}
	for _, id := range ids {
		r := c.read[id]
		list.orders[id] = r.key
		list.alias(id, composedIDs(f, r.key)...)
		if r.listedFrom.Before(list.window.from) {
			list.window.from = r.listedFrom.Truncate(time.Second).UTC()
		}
	}
	reading, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	target, readErr := list.readTarget(reading, now, list.orders, list.aliases)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// An order that gives no time is as old as its first event, if none has been trimmed.
	hasAllEvents := events.CachedInfo().State.FirstSeq == 1
	return c.release(ctx, ids, func(id string) *pb.Listing {
		present := target.copies[id] > 0
		if !present && (readErr != nil || !c.read[id].dated && !hasAllEvents) {
			return nil
		}
		return &pb.Listing{Step: step.ID(), Present: present, Covers: loss.Until}
	})
}

func (c *RestoreCheck) release(ctx context.Context, ids []string, listingOf func(id string) *pb.Listing) error {
	for _, id := range ids {
		if err := c.change(ctx, id, func(r *pb.Run) { run.EndReadmission(r, listingOf(id)) }); err != nil {
			return err
		}
	}
	return nil
}
