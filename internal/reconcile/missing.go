package reconcile

import (
	"context"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/phrase"
)

// admitMissing opens the run of an order whose webhook never came. Someone may have entered the order by hand,
// so backfill starts it only if the target does not list it.
func (c *comparison) admitMissing(ctx context.Context, a run.Arrival, forms []string) error {
	backfill := c.flow.Reconcile.Backfill
	listed, err := c.atTarget(ctx, forms)
	switch {
	case listed:
		a.AtTarget, a.Refusal = true, &run.Refusal{Class: run.ClassMissed, Reason: phrase.New("reconcile.missed_at_target")}
	case !backfill:
		a.Refusal = &run.Refusal{Class: run.ClassMissed, Reason: phrase.New("run.missed")}
	case err != nil: // the report is incomplete, so the next reconciliation finds the order again
		c.missing[a.RunID()] = a.ShownKey()
		c.markIncomplete(phrase.New("incomplete.backfill"), err)
		return nil
	}
	finding, err := intake.Admit(ctx, c.Ledger, a)
	if finding.GetEffect() == run.Started { // else its webhook has just come
		c.missing[a.RunID()] = a.ShownKey()
	}
	return err
}

// atTarget reports whether the target lists an order under any form of its key. The list is read once, for the
// first missing order. An error means that an order which was not found may still be there.
func (c *comparison) atTarget(ctx context.Context, forms []string) (bool, error) {
	if c.flow.Reconcile.Target == nil {
		return false, nil
	}
	if c.targetBefore == nil {
		c.targetBefore, c.targetBeforeErr = c.readTarget(ctx, c.Bus.Now(), nil, nil)
	}
	return slices.ContainsFunc(forms, func(id string) bool { return c.targetBefore.copies[id] > 0 }), c.targetBeforeErr
}

// trimmed reports whether retention may have removed an order's run since the window was fixed.
func (c *comparison) trimmed(ctx context.Context, placed time.Time) (bool, error) {
	trimmed, err := c.Bus.Trimmed(ctx)
	if err != nil {
		return false, err
	}
	since := retainedFrom(c.flow, trimmed.Reach.AsTime())
	if placed.IsZero() && since.After(c.window.from) {
		return true, phrase.New("reconcile.trimmed")
	}
	return !placed.IsZero() && placed.Before(since), nil
}
