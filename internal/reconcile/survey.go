package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/flow"
	"github.com/motlan/motlan/internal/kv"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// maxReasons keeps a report short when every order has a fault of its own.
const maxReasons = 5

// A survey is one reconciliation under way. It keeps keys, and no more than a page of records.
type survey struct {
	*Reconciler
	flow   flow.Flow
	window window

	orders  keys // those that the platform lists
	checked int
	// aliases has the run that each other form of an order's key belongs to, by the id that the form gives.
	aliases map[string]string

	missing, absent, duplicated keys
	incomplete                  []string
}

func (s *survey) compare(ctx context.Context, now time.Time) {
	if c := s.flow.Reconcile; c.Grace.Duration >= min(c.Lookback.Duration, s.flow.Config.Retention.Runs.Duration) {
		s.note("no order is ever compared", errors.New("make `grace` shorter than `lookback` and `retention.runs`"))
	}
	s.note("the platform's list", s.readSource(ctx))
	if err := s.Index.CatchUp(ctx); err != nil {
		s.note("the ledger", err)
		return
	}
	s.note("the ledger", s.addStillMissed(ctx))
	if s.flow.Reconcile.Target != nil {
		s.note("the target's list", s.compareTarget(ctx, now))
	}
}

// note makes the report incomplete, unless err is nil.
func (s *survey) note(what string, err error) {
	if errors.Is(err, context.DeadlineExceeded) {
		err = errors.New("the time ran out")
	}
	if err == nil || len(s.incomplete) == maxReasons {
		return
	}
	if reason := s.flow.Masker(nil).Reason(what + ": " + err.Error()); !slices.Contains(s.incomplete, reason) {
		s.incomplete = append(s.incomplete, reason)
	}
}

func (s *survey) readSource(ctx context.Context) error {
	source := s.flow.Reconcile.Source
	if source == nil {
		return readPlatform(ctx, s.flow, s.window, func(orders []order) error { return s.checkAll(ctx, orders) })
	}
	return s.readListing(ctx, s.flow, source, scopeOf(s.flow, s.window.widened(0)), func(items []any) error {
		if s.window.empty() { // it was asked only to see that it answers
			return nil
		}
		orders := make([]order, len(items))
		for i, item := range items {
			orders[i].record = item
		}
		return s.checkAll(ctx, orders)
	})
}

func (s *survey) checkAll(ctx context.Context, orders []order) error {
	input := &pb.Input{Source: s.flow.On.Source, ReceivedAt: timestamppb.New(s.Bus.Now())}
	if events := s.flow.On.Events; len(events) > 0 {
		input.EventType = events[0]
	}
	for _, o := range orders {
		switch a := s.flow.Reclassify(input, o.record); {
		case a.Key.Kind == run.EventKey:
			s.note("an order cannot be compared", a.Refusal.Reason)
		case a.Key != run.Key{}:
			if err := s.check(ctx, a, o.placed); err != nil {
				return err
			}
		}
	}
	return nil
}

// check looks one order up in the ledger, and admits what a lost webhook would have brought: the order, or its end.
func (s *survey) check(ctx context.Context, a run.Arrival, placed time.Time) error {
	forms := a.RunIDs()
	a, err := s.Ledger.Locate(ctx, a)
	if err != nil {
		return fmt.Errorf("cannot read a run: %w", err)
	}
	id := a.RunID()
	s.alias(id, forms...)
	if _, again := s.orders[id]; !again {
		s.orders[id] = a.Key.Text
		s.checked++
	}
	r, err := s.find(ctx, id)
	switch {
	case err != nil:
		return err
	case a.Cancels && !r.GetCancelled():
		delete(s.missing, id)
		_, err = s.Ledger.Admit(ctx, a)
		return err
	case r != nil || a.Unwanted != "":
		return nil
	}
	if forgotten, err := s.forgotten(ctx, placed); err != nil || forgotten {
		return err
	}
	if !s.flow.Reconcile.Backfill {
		a.Refusal = &run.Refusal{Class: run.ClassMissed, Reason: phrase.New("run.missed")}
	}
	effect, err := s.Ledger.Admit(ctx, a)
	if effect == run.Started { // else its webhook has just come
		s.missing[id] = a.Key.Text
	}
	return err
}

// forgotten reports whether retention may have removed an order's run since the window was fixed.
func (s *survey) forgotten(ctx context.Context, placed time.Time) (bool, error) {
	trimmed, err := s.Bus.Trimmed(ctx)
	if err != nil {
		return false, err
	}
	since := remembered(s.flow, trimmed.Reach.AsTime())
	if placed.IsZero() && since.After(s.window.from) {
		return true, errors.New("runs of this window were trimmed meanwhile; keep `retention.runs` above `lookback`")
	}
	return !placed.IsZero() && placed.Before(since), nil
}

// addStillMissed lists the orders found before that still wait for a person, also outside the window.
func (s *survey) addStillMissed(ctx context.Context) error {
	rows, err := s.Index.Missed(ctx, s.flow.Shop.ID(), s.flow.ID())
	for _, row := range rows {
		if r, err := s.find(ctx, row.ID); err != nil {
			return err
		} else if missed(r) {
			s.missing[row.ID] = row.Key
		}
	}
	return err
}

func (s *survey) compareTarget(ctx context.Context, now time.Time) error {
	rows, err := s.Index.OpenedSince(ctx, s.flow.Shop.ID(), s.flow.ID(), s.window.from)
	if err != nil {
		return err
	}
	for _, row := range rows {
		s.orders[row.ID] = row.Key
		s.alias(row.ID, composedIDs(s.flow, row.Key)...)
	}
	scope := scopeOf(s.flow, window{s.window.from.Add(-targetMargin), nextSecond(now).UTC()})
	target := &stock{flow: s.flow, scope: scope, orders: s.orders, aliases: s.aliases, copies: map[string]int{}}
	err = s.readListing(ctx, s.flow, s.flow.Reconcile.Target, scope, target.add)
	s.duplicated = target.having(s.orders, func(copies int) bool { return copies > 1 })
	if err := cmp.Or(err, target.check()); err != nil {
		return err // what was not read may hold any order
	}
	s.absent = keys{}
	for id, key := range target.having(s.orders, func(copies int) bool { return copies == 0 }) {
		if r, err := s.find(ctx, id); err != nil {
			return err
		} else if r != nil && belongsAtTarget(s.flow, r, s.window) {
			s.absent[id] = key
		}
	}
	return nil
}

// find returns nil for a run that the ledger does not have.
func (s *survey) find(ctx context.Context, id string) (*pb.Run, error) {
	e, err := s.Ledger.Get(ctx, id)
	if errors.Is(err, kv.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read a run: %w", err)
	}
	return e.Run, nil
}
