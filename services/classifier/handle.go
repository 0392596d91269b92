package classifier

import (
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// classify admits an event's records, or returns how long to delay the event.
func (c *classifier) classify(ctx context.Context, t *task) (delay time.Duration, err error) {
	_ = c.Hold.Wait(ctx) // if ctx has ended, nothing is stored below
	route := intake.RouteOf(c.Config.Get(), c.Bus, t.Event)
	var plan intake.Plan
	settled, err := c.Ledger.CameWithItsRuns(ctx, t.Event)
	switch {
	case settled || err != nil:
	case route.Source == nil && c.Bus.Now().Sub(t.Event.ReceivedAt) < bus.ReloadGrace*c.ackWait:
		delay = c.ackWait / 10
	default:
		plan, err = c.plan(ctx, route, t.Count)
	}
	t.memory.Resize(bytesToAdmit(t.size, plan))
	t.core.Release()
	positions := c.queue(t, plan)
	if err != nil || delay > 0 {
		return delay, err
	}
	var into intake.Ledger = c.Ledger
	if mayBeDirect(t.Count, plan) {
		into = &t.direct
	}
	findings, err := c.admitAll(ctx, into, plan.Entries, positions)
	if err != nil {
		return 0, err
	}
	if err := c.storeVerdict(ctx, t.Event, slices.Concat(findings, plan.Ignored)); err != nil {
		return 0, err
	}
	c.countCopy(t.Event, plan, findings)
	return 0, nil
}

// mayBeDirect leaves out an event that comes again: its first write may be what crashed the process, and only a queued
// job counts such crashes. It also leaves out one whose records are not all admitted at once. Their waits for a slot would
// add up, so one slow destination would set the pace for the event's other flows, and for the edits behind it.
func mayBeDirect(delivery int, plan intake.Plan) bool {
	return delivery == 1 && len(plan.Entries) <= maxParallelRecords
}

// awaitDirect is the last step of a classified event, and needs nothing of it.
func (c *classifier) awaitDirect(ctx context.Context, t *task) error {
	c.finished.add(t.Event.Sequence)
	t.Event.Body = nil
	t.release()
	return c.persist(ctx, func() error { return t.direct.PublishJobs(ctx) })
}

// countCopy counts an event that asked for runs, all of which were there already. The receiver has counted an exact copy.
func (c *classifier) countCopy(e bus.Event, plan intake.Plan, findings []*pb.Finding) {
	isNew := func(f *pb.Finding) bool { return f.Effect != run.Duplicate }
	if e.Copy || slices.ContainsFunc(findings, isNew) || !slices.ContainsFunc(plan.Entries, run.Arrival.Wanted) {
		return
	}
	if shop := c.Config.Get().ShopByID(e.Shop); shop != nil {
		c.copies.Count(shop, e.ReceivedAt)
	}
}

// queue takes a position at each of the plan's runs, after the source's earlier events have taken theirs.
func (c *classifier) queue(t *task, plan intake.Plan) []position {
	t.position.wait()
	defer t.position.end()
	positions := make([]position, len(plan.Entries))
	for i, entry := range plan.Entries {
		positions[i] = c.runs.take(entry.RunID())
	}
	return positions
}

// storeVerdict stores the findings, unless each one started a run: the ledger already shows that.
func (c *classifier) storeVerdict(ctx context.Context, e bus.Event, findings []*pb.Finding) error {
	started := func(f *pb.Finding) bool { return f.Effect == run.Started }
	if !slices.ContainsFunc(findings, func(f *pb.Finding) bool { return !started(f) }) {
		return nil
	}
	if len(findings) > bus.MaxFindings {
		findings = slices.DeleteFunc(findings, started)
	}
	for n := min(len(findings), bus.MaxFindings); ; n /= 2 { // long keys may not fit in a small max_payload
		err := c.store(ctx, func() error { return c.Bus.PublishVerdict(ctx, e, findings[:n]) })
		if err == nil || n == 1 || ctx.Err() != nil {
			return err
		}
	}
}
