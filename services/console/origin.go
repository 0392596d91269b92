package console

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

var errEventGone = notFound("no such event is stored; events are kept for retention.events")

// eventOf reads the event that a record came in.
func (d *desk) eventOf(ctx context.Context, input *pb.Input) (bus.Event, error) {
	if input.GetEventSequence() == 0 { // reconciliation found it
		return bus.Event{}, errEventGone
	}
	event, err := d.Bus.Event(ctx, input.EventSequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && event.ID != input.EventId {
		return bus.Event{}, errEventGone
	}
	return event, err
}

// recordFromEvent finds the record that a finished run has dropped, or returns nil.
func (d *desk) recordFromEvent(ctx context.Context, input *pb.Input) any {
	event, err := d.eventOf(ctx, input)
	source := intake.RouteOf(d.Config.Get(), event, d.limits()).Source
	if err != nil || source == nil {
		return nil
	}
	if records, _ := intake.Split(source, event); int(input.Position) < len(records) {
		return records[input.Position].Value
	}
	return nil
}
