package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
	"github.com/motlan/motlan/internal/store/kv"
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

	// entered is the target's list as it was before any missing order was admitted, or nil if none has been.
	entered    *stock
	enteredErr error

	missing, absent, duplicated keys
	incomplete                  []string
}

func (s *survey) compare(ctx context.Context, now time.Time) {
	if c := s.flow.Reconcile; c.Grace.Duration >= min(c.Lookback.Duration, s.flow.Config.Retention.Runs.Duration) {
		s.note("no order is ever compared", errors.New("make `grace` shorter than `lookback` and `retention.runs`"))
	}
	s.note("the platform's list", s.readOrders(ctx, s.flow, s.window, func(orders []order) error {
		return s.checkAll(ctx, orders)
	}))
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

func (s *survey) checkAll(ctx context.Context, orders []order) error {
	for _, o := range orders {
		had, event := historyOf(s.flow).Had(s.flow.On.Events, o.record)
		if had == platform.MayHaveOccurred && s.flow.When == nil {
			s.note("an order cannot be compared", phrase.New("reconcile.event_not_shown", "Event", event))
			had = platform.NotOccurred
		}
		a := classifyListed(s.flow, event, o.record, s.Bus.Now())
		if had == platform.NotOccurred {
			a.Unwanted = phrase.New("ignored.no_such_event")
		}
		switch {
		case a.Key.Kind == run.EventKey && had != platform.NotOccurred:
			s.note("an order cannot be compared", a.Refusal.Reason)
		case a.Key.Kind != run.EventKey && a.Key != run.Key{}:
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
		_, err = intake.Admit(ctx, s.Ledger, a)
		return err
	case r != nil || !a.Wanted():
		return nil
	}
	if forgotten, err := s.forgotten(ctx, placed); err != nil || forgotten {
		return err
	}
	return s.admitMissing(ctx, a, forms)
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
	scope := s.targetScope(now)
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

func (s *survey) targetScope(now time.Time) expr.Scope {
	return scopeOf(s.flow, window{s.window.from.Add(-targetMargin), nextSecond(now).UTC()})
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
