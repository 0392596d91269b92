package bus

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// extraDeliveries leaves room for restarts.
	extraDeliveries = 6
	// maxBackingOff is how many of a destination's jobs may be in flight or backing off at once.
	maxBackingOff = 20_000
	pullExpiry    = 10 * time.Second

	// LargeRun is the run.Weight from which a job says how large its run is, so that a writer can find room before it reads it.
	LargeRun      = 16 << 10
	runSizeHeader = "Motlan-Run-Size"
)

// A Lane is one shop's queue of jobs for one destination.
type Lane struct{ Shop, Destination string }

// Consumer names the lane's durable consumer.
func (l Lane) Consumer() string { return l.Shop + "_" + l.Destination }

// Subject is where a run's jobs wait in this lane; "*" matches every run.
func (l Lane) Subject(runID string) string {
	return "motlan.jobs." + l.Shop + "." + l.Destination + "." + runID
}

// RunOfJob returns the run's id from a job's subject.
func RunOfJob(subject string) string { return subject[strings.LastIndexByte(subject, '.')+1:] }

// JobsInMemory reports whether a stop loses the jobs, so that a start must revive them from the ledger. The embedded
// server keeps JOBS in memory: a job on disk would cost two syncs, and the ledger already has its content.
func (b *Bus) JobsInMemory() bool { return b.Embedded() }

// PublishJob queues the run's current job.
func (b *Bus) PublishJob(ctx context.Context, r *pb.Run) error {
	lane, job := Lane{r.Shop, r.Job.Destination}, newJob{r.Id, r.Job.Ticket, r.CreatedAt.AsTime().UnixMicro(), run.Weight(r)}
	if b.overflow.take(ctx, lane, job) {
		return nil
	}
	msg, err := job.message(lane)
	if err == nil {
		_, err = b.Publish(ctx, msg)
	}
	return err
}

// A newJob is not in JOBS yet.
type newJob struct {
	Run     string
	Ticket  uint32
	Opened  int64
	RunSize int
}

func (j newJob) message(lane Lane) (*nats.Msg, error) {
	data, err := kv.Marshal(&pb.JobMessage{Run: j.Run, Ticket: j.Ticket, Opened: j.Opened})
	msg := &nats.Msg{Subject: lane.Subject(j.Run), Data: data}
	if j.RunSize >= LargeRun {
		msg.Header = nats.Header{runSizeHeader: {strconv.Itoa(j.RunSize)}}
	}
	return msg, err
}

// A Job is one delivery of a message from JOBS.
type Job struct {
	Lane     Lane
	Run      string
	Ticket   uint32
	Sequence uint64
	// Delivery counts from 1.
	Delivery int
	// RunSize is 0 for a run that was smaller than LargeRun.
	RunSize int
	// Behind counts the lane's jobs that had yet to be delivered.
	Behind int
	Receipt
}

// A Queue delivers a lane's jobs.
type Queue interface {
	// Pull asks for up to n jobs and passes each to take as it comes. It returns when all have come,
	// or after some seconds.
	Pull(ctx context.Context, n int, take func(Job)) error
	// Tail lists some dozens of the jobs that were queued last, in the queue's order. It delivers none.
	Tail(ctx context.Context) ([]StoredJob, error)
}

// MaxDeliver is how often a job is delivered before the server gives up on it. It is more than the
// destination's attempts, so only a job that keeps crashing its writer reaches it.
func MaxDeliver(attempts int) int { return attempts + extraDeliveries }

// Queue creates or updates the lane's consumer, for a destination that allows this many attempts.
func (b *Bus) Queue(ctx context.Context, lane Lane, attempts int) (Queue, error) {
	consumer, err := b.JS.CreateOrUpdateConsumer(ctx, Jobs, jetstream.ConsumerConfig{
		Durable: lane.Consumer(), FilterSubject: lane.Subject("*"), AckPolicy: jetstream.AckExplicitPolicy,
		AckWait: b.Settings.AckWait.Duration, MaxDeliver: MaxDeliver(attempts), MaxAckPending: maxBackingOff,
	})
	return queue{b, lane, consumer}, err
}

type queue struct {
	bus      *Bus
	lane     Lane
	consumer jetstream.Consumer
}

func (q queue) Pull(ctx context.Context, n int, take func(Job)) error {
	return pull(ctx, q.consumer, n, pullExpiry, func(msg jetstream.Msg, meta *jetstream.MsgMetadata) {
		var pointer pb.JobMessage
		if kv.Unmarshal(msg.Data(), &pointer) == nil { // else left to a newer writer, or to run out of deliveries
			size, _ := strconv.Atoi(msg.Headers().Get(runSizeHeader))
			take(Job{q.lane, pointer.Run, pointer.Ticket, meta.Sequence.Stream, int(meta.NumDelivered), size, int(meta.NumPending), msg})
		}
	})
}
