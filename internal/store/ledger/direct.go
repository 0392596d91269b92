package ledger

import (
	"context"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A direct job is a new run's first job that a writer of the same process starts before it is published. The run is
// stored once, with its intent, and the job is published only if it is still needed a moment later. The order stays
// ledger, publish, acknowledge: until then the event is not acknowledged, and its next delivery would publish the job.
const (
	// directTime is how long a direct job may go unpublished, or one ack wait if that is less. A sweep misses a job after two.
	directTime = time.Second
	// jsonGrowth is more than a run's JSON takes for each byte of its protobuf form. An escaped character takes six.
	jsonGrowth = 8
)

// A Writer takes direct jobs.
type Writer interface {
	// Claim adds the intent of its first write to a run that is not stored yet, if that write can leave in a moment.
	// If not, it returns nil and leaves the run as it was. record is as in run.Arrival.Decoded. It calls ended
	// once the job needs no message, or has been given one.
	Claim(e *Entry, record any, ended func()) Claim
}

// A Claim waits to hear, through one of its methods, what became of its run.
type Claim interface {
	// Send says that the run is stored as e.
	Send(e Entry)
	// Drop says that the run was not stored.
	Drop()
	// Retract says that the write must not be sent, although the intent may be stored. That is certain
	// one way or the other once admitting has ended.
	Retract(admitting context.Context)
}

// SetWriter names the writer of this process.
func (l *Ledger) SetWriter(w Writer) { l.writer.Store(&w) }

// Direct is a Ledger for one event's records, whose jobs may be direct. Call PublishJobs before acknowledging the event.
type Direct struct {
	*Ledger

	mu   sync.Mutex
	jobs []directJob
}

// Admit is Ledger.Admit. The caller ends ctx once it has stopped trying to admit the record.
func (d *Direct) Admit(ctx context.Context, a run.Arrival) (pb.Effect, error) {
	return d.admit(ctx, a, d)
}

// claim returns nil if the run's job must go through the queue, as every job of a nil Direct does.
func (d *Direct) claim(e *Entry, record any) Claim {
	if d == nil || d.writer.Load() == nil || !run.NeedsJob(e.Run) || run.Weight(e.Run) >= bus.LargeRun {
		return nil
	}
	e.size = jsonGrowth * bus.LargeRun
	ended := make(chan struct{})
	claim := (*d.writer.Load()).Claim(e, record, func() { close(ended) })
	if claim != nil {
		until := time.Now().Add(min(directTime, d.config.Get().NATS.AckWait.Duration))
		d.mu.Lock()
		defer d.mu.Unlock()
		d.jobs = append(d.jobs, directJob{e.Id, until, ended})
	}
	return claim
}

// PublishJobs returns once each direct job has either ended or been published.
func (d *Direct) PublishJobs(ctx context.Context) error {
	for ; len(d.jobs) > 0; d.jobs = d.jobs[1:] {
		if d.jobs[0].endsInTime(ctx) {
			continue
		}
		e, err := d.Get(ctx, d.jobs[0].run)
		if err == nil {
			err = d.Publish(ctx, e.Run)
		}
		if kv.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

type directJob struct {
	run   string
	until time.Time
	ended chan struct{}
}

func (j directJob) endsInTime(ctx context.Context) bool {
	select {
	case <-j.ended:
	case <-time.After(time.Until(j.until)):
	case <-ctx.Done():
	}
	select {
	case <-j.ended:
		return true
	default:
		return false
	}
}
