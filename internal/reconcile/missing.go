package reconcile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
)

// admitMissing opens the run of an order whose webhook never came. Someone may have entered the order by hand,
// so backfill starts it only if the target does not list it.
func (s *survey) admitMissing(ctx context.Context, a run.Arrival, forms []string) error {
	backfill := s.flow.Reconcile.Backfill
	listed, err := s.atTarget(ctx, forms)
	switch {
	case listed:
		a.AtTarget, a.Refusal = true, &run.Refusal{Class: run.ClassMissed, Reason: phrase.New("reconcile.missed_at_target")}
	case !backfill:
		a.Refusal = &run.Refusal{Class: run.ClassMissed, Reason: phrase.New("run.missed")}
	case err != nil: // the report is incomplete, so the next reconciliation finds the order again
		s.missing[a.RunID()] = a.Key.Text
		s.note("backfill waits for the target's list", err)
		return nil
	}
	finding, err := intake.Admit(ctx, s.Ledger, a)
	if finding.GetEffect() == run.Started { // else its webhook has just come
		s.missing[a.RunID()] = a.Key.Text
	}
	return err
}

// atTarget reports whether the target lists an order under any form of its key. The list is read for the first
// order that is missing, and its error says that an order which was not found may still be there.
func (s *survey) atTarget(ctx context.Context, forms []string) (bool, error) {
	if s.flow.Reconcile.Target == nil {
		return false, nil
	}
	if s.entered == nil {
		s.entered = &stock{flow: s.flow, scope: s.targetScope(s.Bus.Now()), copies: map[string]int{}}
		err := s.readListing(ctx, s.flow, s.flow.Reconcile.Target, s.entered.scope, s.entered.add)
		s.enteredErr = cmp.Or(err, s.entered.check())
	}
	return slices.ContainsFunc(forms, func(id string) bool { return s.entered.copies[id] > 0 }), s.enteredErr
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
