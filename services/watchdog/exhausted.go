package watchdog

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// handleAdvisory acts on the server's word that a job ran out of deliveries.
func (w *watchdog) handleAdvisory(ctx context.Context, data []byte) error {
	var advisory struct {
		Sequence uint64    `json:"stream_seq"`
		At       time.Time `json:"timestamp"`
	}
	if json.Unmarshal(data, &advisory) != nil || advisory.Sequence == 0 {
		return errUnreadable
	}
	job, err := w.Bus.StoredJob(ctx, advisory.Sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && job.At.After(advisory.At) {
		return nil // dealt with; or JOBS was made anew, and this is another job
	}
	if err != nil {
		return err
	}
	return w.bury(ctx, job)
}

// bury removes a job that is out of deliveries, and kills its run if that depended on it.
func (w *watchdog) bury(ctx context.Context, job bus.StoredJob) error {
	var current bool
	e, err := w.Ledger.Change(ctx, job.Run, func(r *pb.Run) error {
		if current = run.Holds(r, job.Ticket, job.Sequence); !current {
			return ledger.ErrUnchanged
		}
		run.Kill(r, run.ClassExhausted, run.OutOfDeliveries, w.Ledger.Now())
		return nil
	})
	switch {
	case err == nil && current:
		w.logRun(e.Run).Msg("a job ran out of deliveries")
	case err == nil:
		err = w.Ledger.Publish(ctx, e.Run) // its writer may have stopped before it queued the next job
	}
	if err = unlessGone(err); err != nil {
		return err
	}
	return w.Bus.RemoveJob(ctx, job.Sequence)
}
