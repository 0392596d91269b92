package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// width is how many runs are stored, or events admitted, at once.
const width = 16

// scanRuns visits what this installation's ledger has for the shop. A run in parts comes as its head.
func (m *mover) scanRuns(ctx context.Context, visit func(*pb.Run) error) error {
	return m.scan(ctx, bus.Runs.Stream(), bus.Runs.Subject(m.shop.ID()+".>"), func(msg *jetstream.RawStreamMsg) error {
		var r pb.Run
		if len(msg.Data) == 0 { // deleted by hand
			return nil
		}
		if err := kv.Unmarshal(msg.Data, &r); err != nil {
			return err
		}
		return visit(&r)
	})
}

func (m *mover) requireNoWrites(ctx context.Context) error {
	return m.scanRuns(ctx, func(r *pb.Run) error {
		if r.Parts == nil && !run.MayHaveWritten(r) {
			return nil
		}
		return fmt.Errorf("%s has written from this installation already, as in the run %s, and two ledgers that have both "+
			"written cannot be merged; look for orders that are there twice, and move the shop to an installation that it has not written from",
			m.shop.Slug, r.Id)
	})
}

// addRuns adopts every run, held record and value of `once`.
func (m *mover) addRuns(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(width)
	var old ledger.Replica
	unreadable := map[string]error{} // a head has lost its parts if the run changed during the backup, and then it comes again
	for record, err := range m.entries(bus.Runs) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return cmp.Or(group.Wait(), err)
		}
		if r, err := old.Read(ctx, record.Entry); err != nil {
			unreadable[record.Key] = err
		} else if r != nil {
			delete(unreadable, record.Key)
			r.MovedRevision = record.Revision
			group.Go(func() error { return m.adopt(ctx, r) })
		}
	}
	err := group.Wait()
	for key, cause := range unreadable {
		err = errors.Join(err, fmt.Errorf("the backup's run %s: %w", key, cause))
	}
	return err
}

func (m *mover) adopt(ctx context.Context, r *pb.Run) (err error) {
	run.MoveEvents(r, func(old uint64) uint64 {
		here, failure := m.sequences.get(old)
		err = errors.Join(err, failure)
		return cmp.Or(here, old|gone)
	})
	if err != nil {
		return err
	}
	if m.move.Unpaused {
		run.MovedUnpaused(r, m.move.Restore, m.bus.Now())
	}
	run.EndPendingCheck(r, m.bus.Now())
	return m.ledger.Adopt(ctx, r)
}

// markEarlyRuns gives the shop's doubts to the early runs that no moved run has replaced.
func (m *mover) markEarlyRuns(ctx context.Context) error {
	if m.move.Restore == nil && m.move.ForgottenUntil == nil && m.move.TrimmedUntil == nil {
		return nil
	}
	return m.scanRuns(ctx, func(early *pb.Run) error {
		f, known := flow.Of(m.config, early)
		if !known || early.MovedRevision != 0 || early.State == run.Held || run.Finished(early) || run.Origin(early).GetMoved() {
			return nil
		}
		_, err := m.ledger.Change(ctx, early.Id, func(r *pb.Run) error {
			before := proto.CloneOf(r)
			err := m.ledger.MarkEarly(ctx, r, f.Reclassify(r.Input, flow.Stored(r.Input.Record)).For(r))
			if err == nil && proto.Equal(r, before) { // to store it would make the scan visit it again
				return ledger.ErrUnchanged
			}
			return err
		})
		return err
	})
}
