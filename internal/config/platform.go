package config

import (
	"slices"
	"time"

	"github.com/motlan/motlan/internal/phrase"
)

// TestEvent is the name of what a platform's test button sends.
const TestEvent = "test"

// PaidEvent is the name of a payment gateway's event for money that has come.
const PaidEvent = "paid"

// A Platform is the part of a platform's descriptor that config and core need. Package platform provides each one.
type Platform struct {
	Name string
	// Keys are the source's keys that depend on the platform, and APIKeys the keys under its `api`.
	Keys, APIKeys Keys
	// TokenOr names the id and the secret that an `api` may have in place of `token`. It needs one or the other.
	TokenOr [2]string
	// SetDefaults, if set, fills in the keys that a source leaves out.
	SetDefaults func(*Source)
	// Warn, if set, reports what is allowed but probably not meant in a source and the flows that take its events.
	Warn func(*Source, []*Flow, WarnFunc)

	// Events lists known events. Vendors add events, so only a name that is close to one of these is refused, and a
	// real event that is close to another must be listed too. Hints suggest the first.
	Events []string
	// EventsOptional means that the user names the events, so a flow may leave `events` out.
	EventsOptional bool
	// CreateEventWord is the word in the name of the event for a new record, where that word is not "create".
	CreateEventWord string
	// NoWebhook means that Motlan itself makes the events, and Polls that it reads them from a list that it can read again.
	NoWebhook, Polls bool
	// HasTestButton means that the platform marks the webhooks that only test a URL.
	HasTestButton bool

	// SignsURL means that the signature covers the address that the platform was given.
	SignsURL bool

	// StoreField says where a webhook names its store, if it does.
	StoreField string
	// UniqueIDs are the paths of the ids that the platform never gives out twice, even to different stores.
	UniqueIDs []string
	// PaymentID is the path of what tells two payments for one order apart, where that may happen. A flow that takes
	// PaidEvent must have it in its key.
	PaymentID string
	// MoneyEvent is the event for money that has come, on a platform that also reports failures or money that has gone.
	// EventField is the path in a record that holds the event's name, if one does.
	MoneyEvent, EventField string
	// DeliveryFields are the paths in a record that describe the delivery, and so must not be in a key.
	DeliveryFields []string
	History        History
	Order          OrderFields
	// Preset is nil unless the platform sends orders.
	Preset *Preset
}

// A WarnFunc reports a warning at a field, which is given by its address.
type WarnFunc func(field any, message, hint phrase.Phrase)

// History reads an order's past from its record.
type History interface {
	// KeyCreatedAt returns when a record's order was created, if the key holds the order's own id or number.
	// It is zero for any other key: a key such as the customer's id may have been written for an older order.
	KeyCreatedAt(record any, key string) time.Time
	// AboutOrders reports whether any of these events brings records of the kind that the order list holds.
	AboutOrders(events []string) bool
	// UnlistedEvent returns one of these events that a listed order does not show. It is "" if there is none, or if
	// every order has had another of the events.
	UnlistedEvent(events []string) string
	// Cancelled reports whether the platform's own fields show an order as cancelled.
	Cancelled(record any) bool
	// ShowsCancellation reports whether the platform's records have such fields.
	ShowsCancellation() bool
}

// platform returns an empty Platform for an unknown name, so that the other checks can go on.
func (c Catalog) platform(name string) *Platform {
	if i := slices.IndexFunc(c.Platforms, func(p *Platform) bool { return p.Name == name }); i >= 0 {
		return c.Platforms[i]
	}
	return &Platform{EventsOptional: true}
}

// PlatformNames lists what a source's `platform` may be.
func (c Catalog) PlatformNames() (names []string) {
	for _, p := range c.Platforms {
		names = append(names, p.Name)
	}
	return names
}
