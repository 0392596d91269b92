package writer

import (
	"context"
	"errors"
	"time"

	"github.com/motlan/motlan/internal/store/kv"
)

// lastTries is how often a stopping writer asks an unreachable ledger again before it leaves.
const lastTries = 3

// persist repeats do until it works. The job stays in hand meanwhile, so an outage of NATS uses up
// no deliveries, and an outcome that only this task knows is not lost.
func (t *task) persist(ctx context.Context, do func() error) error {
	for failures, left := 0, lastTries; ; {
		err := do()
		switch {
		case errors.Is(err, errAgain), errors.Is(err, kv.ErrConflict):
			continue
		case err == nil, errors.Is(err, kv.ErrNotFound), errors.Is(err, kv.ErrUnreadable), left == 0:
			return err
		case ctx.Err() != nil:
			left--
		}
		if failures++; failures == 1 {
			t.Log.Warn().Err(err).Str("run", t.job.Run).Msg("waiting for NATS")
		}
		time.Sleep(retryBusAfter)
	}
}
