package move

import (
	"cmp"
	"context"
	"slices"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// admitEvents applies to the moved runs first what the old installation had not classified, and then all that has come
// here, which it counts. An event that comes from now on finds the moved runs by itself.
func (m *mover) admitEvents(ctx context.Context) (early int, _ error) {
	if _, err := m.admitEach(ctx, func(old uint64) bool { return old > m.archive.Classified() }); err != nil {
		return 0, err
	}
	return m.admitEach(ctx, func(old uint64) bool { return old == 0 })
}

// admitEach admits and counts the events that are picked by their old sequences. Several go at once, if they share no run.
func (m *mover) admitEach(ctx context.Context, picks func(old uint64) bool) (count int, err error) {
	var group errgroup.Group
	size, busy := 0, map[string]bool{}
	err = m.scanEvents(ctx, func(msg *jetstream.RawStreamMsg) error {
		if !picks(bus.OldSequence(msg)) {
			return nil
		}
		e := bus.EventOf(msg)
		plan := intake.RouteOf(m.config, m.bus, e).Plan()
		if size == width || slices.ContainsFunc(plan.Entries, func(a run.Arrival) bool { return busy[a.RunID()] }) {
			if err := group.Wait(); err != nil {
				return err
			}
			size, busy = 0, map[string]bool{}
		}
		for _, a := range plan.Entries {
			busy[a.RunID()] = true
		}
		size, count = size+1, count+1
		group.Go(func() error { return m.admit(ctx, e, plan) })
		return nil
	})
	return count, cmp.Or(group.Wait(), err)
}

// admit stores a verdict in any case, since the event may have had another effect before the runs came.
func (m *mover) admit(ctx context.Context, e bus.Event, plan intake.Plan) error {
	var findings []*pb.Finding
	for _, a := range plan.Entries {
		finding, err := intake.Admit(ctx, m.ledger, a)
		if err != nil {
			return err
		}
		findings = append(findings, finding)
	}
	findings = append(findings, plan.Ignored...)
	if err := m.bus.PublishVerdict(ctx, e, findings[:min(len(findings), bus.MaxFindings)]); err != nil {
		m.log.Warn().Err(err).Str("event", e.ID).Msg("the event is applied, but `motlan events` may not say how")
	}
	return ctx.Err()
}
