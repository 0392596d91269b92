package erase

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// eachKeptEvent visits the shop's events in META.
func (e *erasure) eachKeptEvent(ctx context.Context, visit func(bus.Event) error) error {
	return e.Bus.EachKeptEvent(ctx, func(event bus.Event) error {
		if event.Shop != e.Shop {
			return nil
		}
		return visit(event)
	})
}

// split returns no records if the event's source is gone, or cannot read it.
func (e *erasure) split(event bus.Event) (route intake.Route, records []platform.Record) {
	event.Copy = false // or the plan would leave records out
	if route = intake.RouteOf(e.Config, e.Bus, event); route.Source != nil {
		records, _ = intake.Split(route.Source, event)
	}
	return route, records
}

// findInEvents notes the records that mention the buyer, and their runs. A finished run no longer has its record.
func (e *erasure) findInEvents(ctx context.Context) error {
	if e.All {
		return nil
	}
	err := e.Bus.Walk(ctx, bus.Events, func(m *jetstream.RawStreamMsg) error {
		if e.ownSubject(m.Subject) {
			e.findIn(bus.EventOf(m))
		}
		return nil
	})
	return errors.Join(err, e.eachKeptEvent(ctx, func(event bus.Event) error { e.findIn(event); return nil }))
}

func (e *erasure) findIn(event bus.Event) {
	route, records := e.split(event)
	found := false
	for position, record := range records {
		if e.mentions(record.Value) {
			e.records[place{event.Sequence, uint32(position)}], found = true, true
		}
	}
	if len(records) <= 1 && !found && e.mentionedIn(string(event.Body)) {
		e.records[place{event.Sequence, 0}], found = true, true
	}
	if !found {
		return
	}
	for _, a := range route.Plan().Entries {
		if e.records[place{event.Sequence, a.Input.Position}] {
			for _, id := range a.RunIDs() {
				e.runs[id] = true
			}
		}
	}
}

// findInVerdicts notes the later records of the buyer's runs, which today's config may no longer lead to.
func (e *erasure) findInVerdicts(ctx context.Context) error {
	return e.Bus.Walk(ctx, bus.Verdicts, func(m *jetstream.RawStreamMsg) error {
		if verdict := new(pb.Verdict); e.ownSubject(m.Subject) && kv.Unmarshal(m.Data, verdict) == nil {
			for _, f := range verdict.Findings {
				if e.runs[f.Run] || f.Run == "" && e.keys[f.Key] {
					e.records[place{verdict.EventSequence, f.Position}] = true
				}
			}
		}
		return nil
	})
}

func (e *erasure) eraseEvents(ctx context.Context) error {
	err := e.eachKeptEvent(ctx, func(event bus.Event) error {
		taken, replaced, err := e.takeFrom(ctx, event)
		if err != nil || !taken || replaced || e.DryRun {
			return err
		}
		return e.Bus.DropKeptEvent(ctx, event.Sequence)
	})
	if err != nil {
		return err
	}
	_, err = e.removeWhere(ctx, bus.Events, func(m *jetstream.RawStreamMsg) (taken bool, err error) {
		if e.ownSubject(m.Subject) && m.Sequence <= e.through {
			taken, _, err = e.takeFrom(ctx, bus.EventOf(m))
		}
		return taken, err
	})
	return err
}

// takeFrom reports whether an event has the buyer's data. If it has others' too, those are kept in its place.
func (e *erasure) takeFrom(ctx context.Context, event bus.Event) (taken, replaced bool, _ error) {
	if e.All {
		e.Events++
		return true, false, nil
	}
	route, records := e.split(event)
	for _, a := range route.Plan().Entries {
		if slices.ContainsFunc(a.RunIDs(), func(id string) bool { return e.runs[id] }) {
			e.records[place{event.Sequence, a.Input.Position}] = true
		}
	}
	for position, record := range records {
		if record.Value != nil && e.records[place{event.Sequence, uint32(position)}] {
			records[position].Value, taken = nil, true
		}
	}
	// The buyer may also be in what surrounds a batch's records, which the rest does not keep.
	if taken = taken || records == nil && e.records[place{event.Sequence, 0}] || e.mentionedIn(string(event.Body)); !taken {
		return false, false, nil
	}
	e.Events++
	if !slices.ContainsFunc(records, func(r platform.Record) bool { return r.Value != nil }) {
		return true, false, nil
	}
	if e.Batches++; e.DryRun {
		return true, true, nil
	}
	if err := e.Bus.ReplaceKeptEvent(ctx, intake.RestOf(event, records)); err != nil {
		return false, false, fmt.Errorf("cannot keep the other records of event %s: %w", event.ID, err)
	}
	return true, true, nil
}

// eraseVerdicts stores a batch's verdict again with the findings that are about others.
func (e *erasure) eraseVerdicts(ctx context.Context) error {
	_, err := e.removeOwn(ctx, bus.Verdicts, func(m *jetstream.RawStreamMsg) (bool, error) {
		verdict := new(pb.Verdict)
		if kv.Unmarshal(m.Data, verdict) != nil {
			return e.mentionedIn(string(m.Data)), nil
		}
		all := len(verdict.Findings)
		others := slices.DeleteFunc(verdict.Findings, func(f *pb.Finding) bool {
			return e.records[place{verdict.EventSequence, f.Position}] || e.Buyer.In(f.Key) || e.Buyer.In(f.Label)
		})
		if taken := len(others) < all; !taken || len(others) == 0 || e.DryRun {
			return taken, nil
		}
		event := bus.EventOf(m) // for the shop and the source
		event.ID, event.Sequence = verdict.EventId, verdict.EventSequence
		return true, e.Bus.PublishVerdict(ctx, event, others)
	})
	return err
}

func (e *erasure) eraseRefused(ctx context.Context) (err error) {
	e.Refused, err = e.removeOwn(ctx, bus.Rejected, func(m *jetstream.RawStreamMsg) (bool, error) {
		return e.mentionedIn(string(m.Data)) || e.mentionedIn(fmt.Sprint(m.Header)), nil
	})
	return err
}
