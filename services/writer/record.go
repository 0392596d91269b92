package writer

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// record stores an attempt's end. That of a read or a lookup is dropped if the run has changed
// meanwhile, since it can be had again; that of a write is known to this task alone.
func (a *attempt) record(ctx context.Context, end run.AttemptEnd) error {
	end.Unit = a.unit().Unit
	if len(end.Result) > a.roomForResult() {
		end.Result, end.Reason = "", phrase.New("run.reply_not_kept")
	}
	if !end.Reason.IsZero() {
		end.Reason = a.flow.StepMasker(a.unit().Scope).Phrase(end.Reason)
	}
	end.Exchange = a.exchange(end)
	store := func() error {
		run.UseConfig(a.entry.Run, a.flow.Config.ID())
		made := run.Record(a.entry.Run, a.plan, a.policy, end, a.Ledger.Now())
		if made == nil {
			return nil
		}
		a.relieveHolder()
		err := a.save(ctx)
		if err == nil {
			a.Metrics.Attempt(a.flow.Shop, a.flow.To(a.step), made.Outcome)
			a.logAttempt(made, end)
			if end.Outcome == run.OK && a.step.Once != nil {
				_, _ = a.Ledger.Share(context.WithoutCancel(ctx), a.entry.Run, end.Unit) // else the next run to ask does this
			}
		}
		return err
	}
	if err := store(); err == nil || end.Intent == nil {
		return err
	}
	return a.persist(ctx, func() (err error) {
		if a.entry, err = a.Ledger.GetForWriter(context.WithoutCancel(ctx), a.job.Run); err != nil {
			return err
		}
		return store()
	})
}

func (a *attempt) logAttempt(made *pb.Attempt, end run.AttemptEnd) {
	level := zerolog.WarnLevel
	if made.Outcome == run.OK {
		level = zerolog.InfoLevel
	}
	delay := max(time.Duration(made.DelayMs)*time.Millisecond, end.RetryAfter)
	line := a.Log.WithLevel(level).
		Str("shop", a.flow.Shop.Slug).Str("flow", a.flow.Name).Str("run", a.job.Run).Str("step", a.step.Name).
		Uint32("attempt", made.Number).Str("outcome", made.Outcome.Name()).Stringer("delay", delay).
		Str("state", a.entry.State.Name())
	if direction := run.Find(a.entry.Run, end.Unit).GetDirection(); direction != 0 {
		line.Str("direction", direction.Name())
	}
	if made.Lookup {
		line.Bool("lookup", true)
	}
	if made.Reason != "" {
		line.Str("reason", made.Reason)
	}
	line.Msg("attempt")
}
