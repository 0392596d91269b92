package reconcile

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/flow"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// readOrders passes the window's orders to take, a page at a time: from `reconcile.source`, or else from the platform.
func (r *Reconciler) readOrders(ctx context.Context, f flow.Flow, w window, take func([]order) error) error {
	if f.Reconcile == nil || f.Reconcile.Source == nil {
		return readPlatform(ctx, r.Caller, f, w, take)
	}
	return r.readListing(ctx, f, f.Reconcile.Source, scopeOf(f, w.widened(0)), func(items []any) error {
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

// listedInput stands in for the webhook of an order that was read from a list.
func listedInput(f flow.Flow, event string, now time.Time) *pb.Input {
	return &pb.Input{Source: f.On.Source, EventType: event, ReceivedAt: timestamppb.New(now)}
}
