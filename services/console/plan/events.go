package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/index"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A week's runs do not fit in memory, so each event is first played alone, and only its outcome is kept. The runs
// that turn out to have records in several events are then played again, maxHeld bytes of records at a time.
const maxHeld = 4 << 20

// playEvents plays each event as if its runs had no other, and returns how many it read.
func (p Planner) playEvents(ctx context.Context, since time.Time, t *tally) (events int, _ error) {
	first, err := p.Index.Events(ctx, index.EventFilter{Shop: p.Shop, Since: since, OldestFirst: true, Limit: 1})
	if err != nil || len(first) == 0 {
		return 0, err
	}
	stream, err := p.Bus.JS.Stream(ctx, bus.Events)
	if err != nil {
		return 0, err
	}
	last := stream.CachedInfo().State.LastSeq // or a busy shop's plan would never end
	group, ctx := workers(ctx)
	err = bus.Scan(ctx, stream, bus.EventSubject(cmp.Or(p.Shop, "*"), "*"), first[0].Sequence, func(msg *jetstream.RawStreamMsg) bool {
		if msg.Sequence <= last {
			events++
			group.Go(func() error { return p.playEvent(ctx, bus.EventOf(msg), t) })
		}
		return msg.Sequence < last
	})
	restsErr := p.Bus.EachRest(ctx, func(rest bus.Event) error {
		if (p.Shop == "" || rest.Shop == p.Shop) && !rest.ReceivedAt.Before(since) {
			events++
			group.Go(func() error { return p.playEvent(ctx, rest, t) })
		}
		return nil
	})
	return events, cmp.Or(group.Wait(), err, restsErr)
}

func (p Planner) playEvent(ctx context.Context, event bus.Event, t *tally) error {
	for id, records := range p.recordsOf(event) {
		first, err := t.see(id, event.Sequence, sizeOf(records))
		if err == nil && first {
			err = p.play(ctx, id, records, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// playLives plays the runs that have records in several events.
func (p Planner) playLives(ctx context.Context, t *tally) error {
	group, ctx := workers(ctx)
	for _, part := range t.spread(maxHeld) {
		group.Go(func() error {
			lives := map[string][]record{}
			for _, sequence := range slices.Sorted(maps.Keys(part.events)) {
				event, err := p.Bus.Event(ctx, sequence)
				if errors.Is(err, jetstream.ErrMsgNotFound) { // trimmed meanwhile
					continue
				} else if err != nil {
					return err
				}
				for id, records := range p.recordsOf(event) {
					if part.runs[id] {
						lives[id] = append(lives[id], records...)
					}
				}
			}
			for id, records := range lives {
				if err := p.play(ctx, id, records, t); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (p Planner) play(ctx context.Context, id string, records []record, t *tally) (err error) {
	c := p.comparisonOf(id, records[0].either(), t)
	var past *pb.Run
	if c.readsResults() {
		if past, err = p.stored(ctx, id); err != nil {
			return err
		}
	}
	t.put(id, c.ofRecords(records, past))
	return ctx.Err()
}

// recordsOf classifies an event under both configs, and groups its records by their run's id.
func (p Planner) recordsOf(event bus.Event) map[string][]record {
	return pair(p.classify(p.Before, event), p.classify(p.After, event))
}

func (p Planner) classify(c *config.Config, event bus.Event) []run.Arrival {
	route := intake.RouteOf(c, p.Bus, event)
	if route.Source == nil { // its webhook would be refused
		return nil
	}
	return route.Plan().Entries
}
