package bustest

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/store/bus"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const pullExpiry = 10 * time.Second

// Jobs is the JOBS stream in memory; see Store.
type Jobs struct {
	AckWait time.Duration

	mu        sync.Mutex
	lanes     map[bus.Lane][]*message
	sequence  uint64
	exhausted []bus.Job
	changed   signal
}

type message struct {
	bus.Job
	jobs   *Jobs
	lane   bus.Lane
	due    time.Time // of its next delivery
	opened time.Time
}

// PublishJob queues the run's current job.
func (j *Jobs) PublishJob(_ context.Context, r *pb.Run) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.lanes == nil {
		j.lanes = map[bus.Lane][]*message{}
	}
	j.sequence++
	m := &message{jobs: j, lane: bus.Lane{Shop: r.Shop, Destination: r.Job.Destination}, opened: r.CreatedAt.AsTime()}
	m.Job = bus.Job{Lane: m.lane, Run: r.Id, Ticket: r.Job.Ticket, Sequence: j.sequence, Receipt: m}
	j.lanes[m.lane] = append(j.lanes[m.lane], m)
	j.changed.raise()
	return nil
}

// Lose forgets every job, as the embedded server does when it stops.
func (j *Jobs) Lose() {
	j.mu.Lock()
	defer j.mu.Unlock()
	clear(j.lanes)
}

// Exhausted returns the jobs that have run out of deliveries since it was last called.
func (j *Jobs) Exhausted() []bus.Job {
	j.mu.Lock()
	defer j.mu.Unlock()
	exhausted := j.exhausted
	j.exhausted = nil
	return exhausted
}

// Queue returns a lane's consumer.
func (j *Jobs) Queue(_ context.Context, lane bus.Lane, attempts int) (bus.Queue, error) {
	return queue{j, lane, bus.MaxDeliver(attempts)}, nil
}

type queue struct {
	*Jobs
	lane       bus.Lane
	maxDeliver int
}

func (q queue) Pull(ctx context.Context, n int, take func(bus.Job)) error {
	for expires := time.Now().Add(pullExpiry); n > 0 && ctx.Err() == nil && time.Now().Before(expires); {
		job, due, changed := q.next(expires)
		if job != nil {
			take(*job)
			n--
			continue
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-time.After(time.Until(due)):
		}
	}
	return nil
}

func (q queue) Tail(context.Context) (jobs []bus.StoredJob, _ error) {
	const length = 64
	q.mu.Lock()
	defer q.mu.Unlock()
	queued := q.lanes[q.lane]
	for _, m := range queued[max(len(queued)-length, 0):] {
		jobs = append(jobs, bus.StoredJob{Run: m.Run, Ticket: m.Ticket, Sequence: m.Sequence, Opened: m.opened})
	}
	return jobs, nil
}

// next delivers the oldest message that is due, so redeliveries come before fresh ones. If there is
// none, it says when to look again.
func (q queue) next(latest time.Time) (*bus.Job, time.Time, <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	for _, m := range slices.Clone(q.lanes[q.lane]) {
		switch {
		case m.due.After(now):
			if m.due.Before(latest) {
				latest = m.due
			}
		case m.Delivery >= q.maxDeliver:
			q.exhausted = append(q.exhausted, m.Job)
			m.remove()
		default:
			m.Delivery++
			m.due = now.Add(q.AckWait)
			m.Behind = len(slices.DeleteFunc(slices.Clone(q.lanes[q.lane]), func(other *message) bool { return other.Delivery > 0 }))
			return new(m.Job), now, nil
		}
	}
	return nil, latest, q.changed.next()
}

func (m *message) remove() {
	m.jobs.lanes[m.lane] = slices.DeleteFunc(m.jobs.lanes[m.lane], func(other *message) bool { return other == m })
}

func (m *message) Ack() error {
	m.jobs.mu.Lock()
	defer m.jobs.mu.Unlock()
	m.remove()
	return nil
}

func (m *message) NakWithDelay(delay time.Duration) error {
	m.jobs.mu.Lock()
	defer m.jobs.mu.Unlock()
	m.due = time.Now().Add(delay)
	m.jobs.changed.raise()
	return nil
}

func (m *message) InProgress() error { return m.NakWithDelay(m.jobs.AckWait) }
