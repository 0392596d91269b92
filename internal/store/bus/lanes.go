package bus

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A StoredJob is a message as it is stored in JOBS.
type StoredJob struct {
	Run      string
	Ticket   uint32 // 0, which no run holds, if the message cannot be read
	Sequence uint64
	At       time.Time
	// Opened is when its run was.
	Opened time.Time
}

func storedJob(msg *jetstream.RawStreamMsg) StoredJob {
	var pointer pb.JobMessage
	_ = kv.Unmarshal(msg.Data, &pointer)
	return StoredJob{RunOfJob(msg.Subject), pointer.Ticket, msg.Sequence, msg.Time, time.UnixMicro(pointer.Opened)}
}

// StoredJob reads a job. One that is gone gives jetstream.ErrMsgNotFound.
func (b *Bus) StoredJob(ctx context.Context, sequence uint64) (StoredJob, error) {
	stream, err := b.JS.Stream(ctx, Jobs)
	if err != nil {
		return StoredJob{}, err
	}
	msg, err := stream.GetMsg(ctx, sequence)
	if err != nil {
		return StoredJob{}, err
	}
	return storedJob(msg), nil
}

// Tail lists at least minTail jobs, if the lane has them.
const minTail, maxTail = 64, 128

// Tail finds where to begin by bisection, since a stream can only be read forward.
func (q queue) Tail(ctx context.Context) (jobs []StoredJob, err error) {
	q.bus.overflow.releaseNewest(ctx, q.lane)
	stream, err := q.bus.JS.Stream(ctx, Jobs)
	if err != nil {
		return nil, err
	}
	early, late := uint64(1), stream.CachedInfo().State.LastSeq+1
	for from := early; ; from = early + (late-early)/2 {
		jobs = nil
		err = Scan(ctx, stream, q.lane.Subject("*"), from, func(msg *jetstream.RawStreamMsg) bool {
			jobs = append(jobs, storedJob(msg))
			return len(jobs) <= maxTail
		})
		switch {
		case err != nil || late-early <= 1:
			return jobs, err
		case len(jobs) > maxTail:
			early = from
		case len(jobs) < minTail && from > 1:
			late = from
		default:
			return jobs, nil
		}
	}
}

// RemoveJob deletes a job, unless someone else has.
func (b *Bus) RemoveJob(ctx context.Context, sequence uint64) error {
	return b.RemoveMessages(ctx, Jobs, []uint64{sequence})
}

// A LaneState is the state of one lane.
type LaneState struct {
	// Queued holds the runs that have a message in the lane.
	Queued map[string]bool
	// Unlisted says that the lane is too long to list, and Queued is empty. A lost job would only go to its back.
	Unlisted bool
	// DoneThrough is the sequence up to which the lane's consumer will deliver nothing again.
	DoneThrough uint64
}

// maxListed bounds the jobs that LaneStates lists. The server builds and sorts the whole list for each page of it.
const maxListed = 100_000

// LaneStates lists every lane that has a job or a consumer. It reads no message. While there are more than maxListed
// jobs it lists those of the shortest lanes, and the other lanes, with all that are expected, are Unlisted.
// So is a lane that overflows.
//
// A cluster leaves a slow consumer out of its list without an error. So Queued comes from the stream alone,
// and such a lane has a DoneThrough of 0.
func (b *Bus) LaneStates(ctx context.Context, expected ...Lane) (map[Lane]LaneState, error) {
	overflowing, err := b.overflowingLanes(ctx) // first, so that a job that leaves the disk meanwhile is not missed
	if err != nil {
		return nil, err
	}
	lanes, err := b.laneStates(ctx, maxListed, expected)
	if err != nil {
		return nil, err
	}
	for _, lane := range overflowing {
		lanes[lane] = LaneState{Unlisted: true, DoneThrough: lanes[lane].DoneThrough}
	}
	return lanes, nil
}

func (b *Bus) laneStates(ctx context.Context, room int, expected []Lane) (map[Lane]LaneState, error) {
	stream, err := b.JS.Stream(ctx, Jobs)
	if err != nil {
		return nil, err
	}
	lanes, lengths := map[Lane]LaneState{}, map[Lane]int{}
	consumers := stream.ListConsumers(ctx)
	for consumer := range consumers.Info() {
		shop, destination, _ := strings.Cut(consumer.Name, "_")
		if lane := (Lane{shop, destination}); consumer.Config.FilterSubject == lane.Subject("*") {
			lanes[lane] = LaneState{Queued: map[string]bool{}, DoneThrough: doneThrough(consumer)}
			lengths[lane] = int(consumer.NumPending) + consumer.NumAckPending
		}
	}
	if err := consumers.Err(); err != nil {
		return nil, err
	}
	if int(stream.CachedInfo().State.Msgs) <= room {
		return lanes, b.listJobs(ctx, Lane{"*", "*"}, lanes)
	}
	for _, lane := range expected {
		if _, known := lanes[lane]; !known {
			lanes[lane] = LaneState{Unlisted: true}
		}
	}
	for _, lane := range slices.SortedFunc(maps.Keys(lengths), func(a, b Lane) int { return lengths[a] - lengths[b] }) {
		if room -= lengths[lane]; room < 0 {
			lanes[lane] = LaneState{Unlisted: true, DoneThrough: lanes[lane].DoneThrough}
		} else if err := b.listJobs(ctx, lane, lanes); err != nil {
			return nil, err
		}
	}
	return lanes, nil
}

func (b *Bus) listJobs(ctx context.Context, filter Lane, into map[Lane]LaneState) error {
	return b.eachSubject(ctx, Jobs, filter.Subject("*"), func(subject string) {
		tokens := strings.Split(subject, ".")
		lane := Lane{tokens[2], tokens[3]}
		if lane.Shop == overflowShop {
			return
		}
		if into[lane].Queued == nil {
			into[lane] = LaneState{Queued: map[string]bool{}}
		}
		into[lane].Queued[tokens[4]] = true
	})
}

// doneThrough relies on two behaviours of the server: a job that is out of deliveries stops being pending, and the
// ack floor passes it at the next ack that leaves nothing pending.
func doneThrough(consumer *jetstream.ConsumerInfo) uint64 {
	if consumer.NumAckPending == 0 {
		return consumer.Delivered.Stream
	}
	return consumer.AckFloor.Stream
}

// ExhaustedJobs lists the lane's jobs that will never be delivered again. In a lane where other jobs
// are pending, one may be listed only after those have ended.
func (b *Bus) ExhaustedJobs(ctx context.Context, lane Lane, state LaneState) (jobs []StoredJob, err error) {
	if len(state.Queued) == 0 && !state.Unlisted || state.DoneThrough == 0 {
		return nil, nil
	}
	stream, err := b.JS.Stream(ctx, Jobs)
	if err != nil {
		return nil, err
	}
	err = Scan(ctx, stream, lane.Subject("*"), 1, func(msg *jetstream.RawStreamMsg) bool {
		if msg.Sequence <= state.DoneThrough {
			jobs = append(jobs, storedJob(msg))
		}
		return msg.Sequence < state.DoneThrough
	})
	return jobs, err
}

// ClearLane removes a lane's consumer and its jobs.
func (b *Bus) ClearLane(ctx context.Context, lane Lane) error {
	stream, err := b.JS.Stream(ctx, Jobs)
	if err != nil {
		return err
	}
	if err := stream.DeleteConsumer(ctx, lane.Consumer()); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return err
	}
	return stream.Purge(ctx, jetstream.WithPurgeSubject(lane.Subject("*")))
}
