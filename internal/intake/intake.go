// Package intake takes requests to events and events to runs, for whichever service needs to.
package intake

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
)

// Event is a verified request as EVENTS stores it.
func Event(shop *config.Shop, source *config.Source, e platform.Event) bus.Event {
	return bus.Event{
		Shop: shop.ID(), Source: source.Name, Platform: source.Platform,
		Type: e.Type, Delivery: e.Delivery, ContentType: e.ContentType, Body: e.Body,
	}
}

// Split returns a stored event's records.
func Split(source *config.Source, e bus.Event) ([]platform.Record, error) {
	return platform.Split(source, platform.Event{Type: e.Type, ContentType: e.ContentType, Body: e.Body})
}
