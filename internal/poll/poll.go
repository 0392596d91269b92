// Package poll makes the events of the sources that have no webhook: schedules, polls and notices.
// It publishes them to EVENTS, and nothing after that knows the difference. Any number of processes may do so at once.
package poll

import (
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/fair"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/retry"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Poller is safe for concurrent use.
type Poller struct {
	monitor.Stores
	Caller *destination.Client
	Log    zerolog.Logger

	states  kv.Table[*pb.PollState]
	parts   kv.Table[*pb.PollPart]
	upSince time.Time
	// parsing has a place for each file that is being parsed.
	parsing *fair.Budget
}

// Open returns the installation's poller.
func Open(ctx context.Context, s monitor.Stores, caller *destination.Client, log zerolog.Logger) (*Poller, error) {
	p := &Poller{Stores: s, Caller: caller, Log: log, upSince: s.Bus.Now(), parsing: fair.NewBudget(fileLimits)}
	meta, err := s.Bus.Store(ctx, bus.Meta)
	p.states.Store, p.parts.Store = meta, meta
	return p, err
}

// A Source is one shop's source, under one reading of the config.
type Source struct {
	*config.Source
	Shop   *config.Shop
	Config *config.Config
}

// Sources lists those that have no webhook.
func Sources(c *config.Config) (sources []Source) {
	for _, shop := range config.InOrder(c.Shops) {
		for _, source := range config.InOrder(shop.Sources) {
			if source.Descriptor.NoWebhook {
				sources = append(sources, Source{source, shop, c})
			}
		}
	}
	return sources
}

func (s Source) key() string { return bus.PollKey(s.Shop.ID(), s.Name) }

// event is one record, or a list of them. Two with the same body and delivery are stored once.
func (s Source) event(body []byte, delivery string) bus.Event {
	e := platform.OwnEvent(s.Source, body)
	e.Delivery = delivery
	return intake.Event(s.Shop, s.Source, e)
}

// Serve makes a source's events as they fall due, until ctx ends or NATS fails.
func (p *Poller) Serve(ctx context.Context, s Source) error {
	if s.Platform == config.Notices {
		return p.serveNotices(ctx, s)
	}
	fire := p.tickIfDue
	if s.Descriptor.Polls {
		fire = p.pollIfDue
	}
	// The state is read again only after it has shown something to be due. An old one can only show too much.
	for {
		state, err := p.state(ctx, s)
		if err != nil {
			return err
		}
		for waited := false; !waited || !isDue(s, state, p.Bus.Now()); waited = true {
			if now := p.Bus.Now(); !retry.Sleep(ctx, now.Truncate(time.Second).Add(time.Second).Sub(now)) {
				return ctx.Err()
			}
		}
		if clockWentBack(state, p.Bus.Now()) {
			continue // reading the state rewinds it
		}
		if err := fire(ctx, s); err != nil {
			return err
		}
	}
}

// A Result counts what one poll or tick has found, and what it has stored.
type Result struct{ Items, Stored int }

// Now fires a schedule or a poll whatever the time, and returns once its records are stored.
// A poll that fails gives a Failure; any other error is from NATS or ctx.
func (p *Poller) Now(ctx context.Context, s Source) (Result, error) {
	if !s.Descriptor.Polls {
		_, err := p.Bus.PublishEvent(ctx, s.tickOnRequest(p.Bus.Now()))
		return Result{1, 1}, err
	}
	if _, err := p.state(ctx, s); err != nil {
		return Result{}, err
	}
	for {
		result, polled, err := p.pollIf(ctx, s, func(*pb.PollState) bool { return true })
		if polled || err != nil {
			return result, err
		}
		if !retry.Sleep(ctx, leasePause) { // the poll under way may have read its list before the caller's change
			return Result{}, ctx.Err()
		}
	}
}

// state reads a source's state, and first brings it up to date with the config.
func (p *Poller) state(ctx context.Context, s Source) (*pb.PollState, error) {
	state, _, err := p.states.Change(ctx, s.key(), func(state *pb.PollState) bool { return adopt(state, s.Source, p.Bus.Now()) })
	return state, err
}

// adopt notes a source's times and its `since`, and reports whether the state has changed. No other edit moves the cursor.
func adopt(state *pb.PollState, s *config.Source, now time.Time) (changed bool) {
	isNew := state.FirstFrom == nil
	if isNew {
		state.FirstFrom = timestamppb.New(now)
	}
	if changed = clockWentBack(state, now); changed {
		rewind(state, now)
	}
	if times := fmt.Sprint(s.Every.Duration, int(s.At), [7]bool(s.Days), s.Zone); times != state.Times {
		state.Times, state.DoneFor, changed = times, timestamppb.New(now), true
	}
	if isNew && s.Descriptor.Polls && s.Every.Duration > 0 {
		state.DoneFor = nil // so it is polled at once
	}
	if since := s.Since.At; !since.IsZero() && (state.Since == nil || !since.Equal(state.Since.AsTime())) {
		state.Since, state.FirstFrom, state.Cursor, changed = timestamppb.New(since), timestamppb.New(since), nil, true
	}
	return changed
}
