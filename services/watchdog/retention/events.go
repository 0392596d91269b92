package retention

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/kv"
)

// trimEvents first copies out each event that a dead letter needs, because its body was too large for the run to
// hold. The copy stays until a person has dealt with that.
func (t Trimmer) trimEvents(ctx context.Context, before time.Time) error {
	// An event that is classified after this reading may have a dead letter that the index does not show.
	classified, err := t.Bus.Classified(ctx)
	if err == nil {
		err = t.Index.CatchUp(ctx)
	}
	if err == nil {
		err = t.keepNeededEvents(ctx, before)
	}
	if err != nil {
		return err
	}
	return errors.Join(t.Bus.TrimEvents(ctx, classified, before), t.dropUnneededEvents(ctx, before))
}

func (t Trimmer) keepNeededEvents(ctx context.Context, before time.Time) error {
	ids, err := t.Index.DeadWithEventBefore(ctx, before)
	if err != nil {
		return err
	}
	for _, id := range ids {
		err := t.keepEventOf(ctx, id)
		if err != nil && !errors.Is(err, kv.ErrNotFound) && !errors.Is(err, kv.ErrUnreadable) && !errors.Is(err, intake.ErrEventGone) {
			return err
		}
	}
	return nil
}

func (t Trimmer) keepEventOf(ctx context.Context, id string) error {
	e, err := t.Ledger.Get(ctx, id)
	if err != nil || e.Input.GetRecord() != "" {
		return err
	}
	event, err := intake.EventOf(ctx, t.Bus, e.Input)
	if err != nil {
		return err
	}
	return t.Bus.KeepEvent(ctx, event)
}

func (t Trimmer) dropUnneededEvents(ctx context.Context, before time.Time) error {
	kept, err := t.Bus.KeptEvents(ctx)
	if err == nil && len(kept) > 0 {
		err = t.Index.CatchUp(ctx) // another watchdog may have kept one for a run that is new to this index
	}
	for _, sequence := range kept {
		var needed bool
		if err == nil {
			needed, err = t.Index.HasDeadOfEvent(ctx, sequence)
		}
		if err == nil && !needed {
			err = t.dropKeptEvent(ctx, sequence, before)
		}
	}
	return err
}

// dropKeptEvent leaves what an erasure has kept of a batch for as long as the batch would have stayed.
func (t Trimmer) dropKeptEvent(ctx context.Context, sequence uint64, before time.Time) error {
	switch event, err := t.Bus.KeptEvent(ctx, sequence); {
	case errors.Is(err, kv.ErrNotFound):
		return nil
	case err != nil || event.Rest && !event.ReceivedAt.Before(before):
		return err
	}
	return t.Bus.DropKeptEvent(ctx, sequence)
}
