package console

import (
	"context"
	"errors"
	"slices"

	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// admit counts a record and lets it into the ledger. It returns what the ledger will not tell of it, if anything.
func (r *rerun) admit(ctx context.Context, a run.Arrival) (finding *pb.Finding, _ error) {
	met := slices.ContainsFunc(a.RunIDs(), func(id string) bool { return r.met[id] })
	a, err := r.Ledger.Locate(ctx, a)
	if err != nil {
		return nil, err
	}
	exists, untouchable, err := r.lookUp(ctx, a, met)
	if err != nil {
		return nil, err
	}
	told := &pb.Finding{Flow: a.Flow, Position: a.Input.Position, Key: a.Key.Text, Label: a.Label}
	switch {
	case exists:
		r.result.Existing++
	case a.Cancels:
		r.result.Cancelled++
		finding, told.Effect, told.Run = told, run.Cancelled, a.RunID()
	case !a.Wanted():
		r.result.Ignored++
		told.Effect, told.Reason = run.Ignored, a.Unwanted.String()
		return told, nil
	default:
		if r.result.Count++; len(r.result.Keys) < rerunListed {
			r.result.Keys = append(r.result.Keys, a.Key.Text)
		}
		if a.Refusal != nil {
			r.result.Dead++
		}
	}
	if r.dryRun {
		r.opened[a.RunID()] = true
	} else if !untouchable {
		_, err = r.Ledger.Admit(ctx, a)
	}
	return finding, err
}

// lookUp reports whether the record has a run, and whether admitting it would go behind a person's back:
// by starting a missed order, a trimmed one, or a record whose keyless dead letter is, or was, theirs to decide.
func (r *rerun) lookUp(ctx context.Context, a run.Arrival, met bool) (exists, untouchable bool, _ error) {
	if r.opened[a.RunID()] {
		return true, false, nil
	}
	whole := run.Key{Kind: run.EventKey, Text: a.Input.EventId}
	ids := []string{a.RunID()}
	if !a.Cancels {
		ids = append(ids, run.ID(a.Shop, a.Flow, flow.EventKey(a.Input)), run.ID(a.Shop, a.Flow, whole),
			run.ID(a.Shop, intake.NoFlow, whole))
	}
	for _, id := range slices.Compact(ids) {
		if e, err := r.Ledger.Get(ctx, id); err == nil {
			return true, id != a.RunID() || !a.Cancels && e.Death.GetClass() == run.ClassMissed, nil
		} else if !errors.Is(err, kv.ErrNotFound) {
			return false, false, err
		}
	}
	return met, met, nil
}
