package watchdog

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// errUnreadable marks an entry that another delivery would not help.
var errUnreadable = errors.New("an entry of DEAD_LETTERS cannot be read; the sweep makes up for it")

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

func (w *watchdog) handleLetter(ctx context.Context, data []byte) error {
	var letter pb.DeadLetter
	if kv.Unmarshal(data, &letter) != nil {
		return errUnreadable
	}
	return w.notifier.DeadLetter(ctx, &letter)
}

// handleAdvisory takes the server's message that a job ran out of deliveries.
func (w *watchdog) handleAdvisory(ctx context.Context, data []byte) error {
	var advisory struct {
		Sequence uint64    `json:"stream_seq"`
		At       time.Time `json:"timestamp"`
	}
	if json.Unmarshal(data, &advisory) != nil || advisory.Sequence == 0 {
		return errUnreadable
	}
	return w.sweeper.JobExhausted(ctx, advisory.Sequence, advisory.At)
}
