package watchdog

import (
	"context"
	"errors"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// errUnreadable marks an entry that no further delivery will make sense of.
var errUnreadable = errors.New("an entry of DEAD_LETTERS cannot be read; the sweep covers for it")

func (w *watchdog) readDeadLetters(ctx context.Context) error {
	return w.Bus.TakeDeadLetters(ctx, func(msg jetstream.Msg) {
		handle := w.handleLetter
		if strings.HasPrefix(msg.Subject(), bus.AdvisoryPrefix) {
			handle = w.handleAdvisory
		}
		// An answer that is lost only means another delivery.
		switch err := handle(ctx, msg.Data()); {
		case err == nil:
			_ = msg.Ack()
		case errors.Is(err, errUnreadable):
			w.Log.Error().Err(err).Str("subject", msg.Subject()).Send()
			_ = msg.Ack()
		case ctx.Err() != nil:
			_ = msg.Nak()
		default:
			w.Log.Warn().Err(err).Str("subject", msg.Subject()).Msg("cannot deal with a dead letter yet")
			_ = msg.NakWithDelay(w.Bus.Settings.AckWait.Duration)
		}
	})
}

// handleLetter tells people of a death, unless they know or have dealt with it.
func (w *watchdog) handleLetter(ctx context.Context, data []byte) error {
	var letter pb.DeadLetter
	if kv.Unmarshal(data, &letter) != nil {
		return errUnreadable
	}
	untold := func(r *pb.Run) bool { return run.OwesDeadLetter(r) && r.Deaths == letter.Death }
	e, err := w.Ledger.Get(ctx, letter.Run)
	if err != nil || !untold(e.Run) {
		return unlessGone(err)
	}
	if err := w.tellDeath(ctx, e.Run); err != nil {
		return err
	}
	_, err = w.Ledger.Change(ctx, letter.Run, func(r *pb.Run) error {
		if !untold(r) {
			return ledger.ErrUnchanged
		}
		r.Death.Told = true
		return nil
	})
	return unlessGone(err)
}
