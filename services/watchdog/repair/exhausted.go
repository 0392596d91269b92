package repair

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// JobExhausted acts on the server's advisory, sent at a time, that the job with this sequence ran out of deliveries.
func (s *Sweeper) JobExhausted(ctx context.Context, sequence uint64, at time.Time) error {
	job, err := s.Bus.StoredJob(ctx, sequence)
	if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && job.At.After(at) {
		return nil // dealt with; or JOBS was created again, and this is another job
	}
	if err != nil {
		return err
	}
	return s.removeExhausted(ctx, job)
}

// removeExhausted removes a job that is out of deliveries, and kills its run if the run still waits for that job.
func (s *Sweeper) removeExhausted(ctx context.Context, job bus.StoredJob) error {
	var current bool
	e, err := s.Ledger.Change(ctx, job.Run, func(r *pb.Run) error {
		if current = run.IsCurrentJob(r, job.Ticket, job.Sequence); !current {
			return ledger.ErrUnchanged
		}
		run.Kill(r, run.ClassExhausted, run.OutOfDeliveries, s.Ledger.Now())
		return nil
	})
	switch {
	case err == nil && current:
		s.logRun(e.Run).Msg("a job ran out of deliveries")
	case err == nil:
		err = s.Ledger.Publish(ctx, e.Run) // its writer may have stopped before it queued the next job
	}
	if err = kv.IgnoreNotFound(err); err != nil {
		return err
	}
	return s.Bus.RemoveJob(ctx, job.Sequence)
}
