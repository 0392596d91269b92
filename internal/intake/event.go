// Package intake turns verified requests into events, events into records, and records into runs.
// A [Route] plans what an event means to each flow, and [Admit] applies each record to the ledger.
package intake

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Event is a verified request as EVENTS stores it.
func Event(shop *config.Shop, source *config.Source, e platform.Event) bus.Event {
	return bus.Event{
		Shop: shop.ID(), Source: source.Name, Platform: source.Platform,
		Type: e.Type, Delivery: e.Delivery, ContentType: e.ContentType, Body: e.Body,
	}
}

// ErrEventGone says that an event is not stored, or no longer.
var ErrEventGone = phrase.New("refusal.no_event")

// EventOf reads the event that a record came in.
func EventOf(ctx context.Context, b *bus.Bus, input *pb.Input) (bus.Event, error) {
	if input.GetEventSequence() == 0 { // reconciliation found it
		return bus.Event{}, ErrEventGone
	}
	event, err := b.Event(ctx, input.EventSequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && event.ID != input.EventId {
		return bus.Event{}, ErrEventGone
	}
	return event, err
}

// Split returns a stored event's records.
func Split(source *config.Source, e bus.Event) ([]platform.Record, error) {
	if e.Rest {
		return splitRest(e)
	}
	return platform.Split(source, platform.Event{Type: e.Type, ContentType: e.ContentType, Body: e.Body})
}
