package reconcile

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/platform"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An order is one item of the source's list. placed is known only for a platform's own list.
type order struct {
	record any
	placed time.Time
}

func historyOf(f flow.Flow) *platform.History { return &platform.Of(f.Source()).History }

// readOrders passes the window's orders to take, a page at a time: from `reconcile.source`, or else from the platform.
func (r *Reconciler) readOrders(ctx context.Context, f flow.Flow, w window, take func([]order) error) error {
	if f.Reconcile == nil || f.Reconcile.Source == nil {
		return readPlatform(ctx, r.Caller, f, w, take)
	}
	return r.readListing(ctx, f, f.Reconcile.Source, scopeOf(f, w.wholeSeconds()), func(items []any) error {
		if w.empty() { // it was asked only to see that it answers
			return nil
		}
		orders := make([]order, len(items))
		for i, item := range items {
			orders[i].record = item
		}
		return take(orders)
	})
}

// classifyListed works out what an order of a list means to the flow, as if this event had brought it. A cancelled
// order is also tried as the cancellation event, since a `cancel_when` may look only at the event's name.
func classifyListed(f flow.Flow, event string, record any, now time.Time) run.Arrival {
	a := f.Reclassify(listedInput(f, event, now), record)
	had, _ := historyOf(f).Had([]string{platform.CancelledEvent}, record)
	if had == platform.Occurred && f.CancelWhen != nil && !a.Cancels {
		if last := f.Reclassify(listedInput(f, platform.CancelledEvent, now), record); last.Cancels && last.Key == a.Key {
			return last
		}
	}
	return a
}

// takesEdits is false for a flow that has turned its updates off.
func takesEdits(f flow.Flow) bool {
	written := f.Config.Flows[f.Name].On.Updates
	return written == nil || len(written) > 0
}

// asUpdate makes a listed order stand for the update whose webhook was lost.
func asUpdate(f flow.Flow, a run.Arrival) run.Arrival {
	a.Input.Created, a.Input.ByPreset = false, len(f.On.PresetUpdates) > 0 && len(f.On.OwnUpdates()) == 0
	return a.AsUpdate()
}

// listedInput stands in for the webhook of an order that was read from a list.
func listedInput(f flow.Flow, event string, now time.Time) *pb.Input {
	return &pb.Input{Source: f.On.Source, EventType: event, ReceivedAt: timestamppb.New(now)}
}
