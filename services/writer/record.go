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
func (t *task) record(ctx context.Context, report run.AttemptEnd) error {
	report.Step = t.step.ID()
	if len(report.Result) > t.roomForResult() {
		report.Result, report.Reason = "", phrase.New("run.reply_not_kept")
	}
	if !report.Reason.IsZero() {
		report.Reason = t.flow.StepMasker(t.scope).Phrase(report.Reason)
	}
	store := func() error {
		made := run.Record(t.entry.Run, t.flow.Plan(), t.policy, report, t.Ledger.Now())
		if made == nil {
			return nil
		}
		err := t.save(ctx)
		if err == nil {
			t.Metrics.Attempt(t.flow.Shop, t.flow.To(t.step), made.Outcome)
			t.logAttempt(made, report)
		}
		return err
	}
	if err := store(); err == nil || report.Intent == nil {
		return err
	}
	return t.persist(ctx, func() (err error) {
		if t.entry, err = t.Ledger.Get(context.WithoutCancel(ctx), t.job.Run); err != nil {
			return err
		}
		return store()
	})
}

func (t *task) logAttempt(made *pb.Attempt, report run.AttemptEnd) {
	level := zerolog.WarnLevel
	if made.Outcome == run.OK {
		level = zerolog.InfoLevel
	}
	delay := max(time.Duration(made.DelayMs)*time.Millisecond, report.RetryAfter)
	line := t.Log.WithLevel(level).
		Str("shop", t.flow.Shop.Slug).Str("flow", t.flow.Name).Str("run", t.job.Run).Str("step", t.step.Name).
		Uint32("attempt", made.Number).Str("outcome", made.Outcome.Name()).Stringer("delay", delay).
		Str("state", t.entry.State.Name())
	if made.Lookup {
		line.Bool("lookup", true)
	}
	if made.Reason != "" {
		line.Str("reason", made.Reason)
	}
	line.Msg("attempt")
}
