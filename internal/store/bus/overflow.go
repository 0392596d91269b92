package bus

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"

	"github.com/motlan/motlan/internal/retry"
)

const (
	// sharedJobs is how many jobs the embedded server holds, at 400 bytes each, before long lanes overflow.
	sharedJobs = 50_000
	// A lane that overflows is looked at less often while it stands still.
	firstLookPause, longestLookPause = 5 * time.Millisecond, time.Second

	// overflowShop, which is no shop's name, has a message in JOBS for each lane that overflows. That tells every
	// process that the lane has more jobs than it shows.
	overflowShop = "_overflow"
)

// An overflow keeps the ends of long lanes on disk, and moves them into JOBS in their order as the lanes drain.
// With an outside server, whose JOBS is on disk, it is nil and takes nothing.
type overflow struct {
	bus    *Bus
	dir    string
	log    zerolog.Logger
	shared uint64

	running context.Context
	stop    context.CancelFunc
	refills sync.WaitGroup

	mu sync.Mutex
	// published counts each lane's jobs, so that only one in segmentJobs pays for measuring it.
	published map[Lane]int
	spools    map[Lane]*spool
}

func newOverflow(b *Bus, dir string, log zerolog.Logger) *overflow {
	_ = os.RemoveAll(dir) // what stays only takes up room
	o := &overflow{bus: b, dir: dir, log: log, shared: sharedJobs, published: map[Lane]int{}, spools: map[Lane]*spool{}}
	o.running, o.stop = context.WithCancel(context.Background())
	return o
}

// close drops the jobs, as the server's stop does with those in JOBS.
func (o *overflow) close() {
	if o == nil {
		return
	}
	o.mu.Lock()
	o.stop()
	o.mu.Unlock()
	o.refills.Wait()
}

// take keeps a job if its lane overflows. Otherwise the caller must publish it.
func (o *overflow) take(ctx context.Context, lane Lane, job newJob) bool {
	if o == nil {
		return false
	}
	o.mu.Lock()
	if s := o.spools[lane]; s != nil {
		defer o.mu.Unlock()
		s.push(job)
		return true
	}
	o.published[lane]++
	measure := o.published[lane]%segmentJobs == 0
	o.mu.Unlock()
	if !measure {
		return false
	}
	if room, err := o.hasRoom(ctx, lane); room || err != nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.running.Err() != nil {
		return false
	}
	if o.spools[lane] == nil {
		s := &spool{dir: o.dir}
		o.spools[lane] = s
		o.refills.Go(func() { o.refill(o.running, lane, s) })
	}
	o.spools[lane].push(job)
	return true
}

// hasRoom reports whether JOBS may take a segment more of a lane. A short lane has room however long the others are.
func (o *overflow) hasRoom(ctx context.Context, lane Lane) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := o.bus.JS.Stream(ctx, Jobs)
	if err != nil {
		return false, err
	}
	if stream.CachedInfo().State.Msgs < o.shared {
		return true, nil
	}
	consumer, err := stream.Consumer(ctx, lane.Consumer())
	if err == nil {
		return consumer.CachedInfo().NumPending < segmentJobs, nil
	} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return false, err
	}
	empty := true
	err = Scan(ctx, stream, lane.Subject("*"), 1, func(*jetstream.RawStreamMsg) bool {
		empty = false
		return false
	})
	return empty && err == nil, err
}

// refill runs for as long as a lane overflows.
func (o *overflow) refill(ctx context.Context, lane Lane, s *spool) {
	var marker uint64
	for pause := firstLookPause; ctx.Err() == nil; {
		marker = o.keepMarker(ctx, lane, marker)
		if room, _ := o.hasRoom(ctx, lane); !room {
			retry.Sleep(ctx, pause)
			pause = min(2*pause, longestLookPause)
			continue
		}
		jobs, more := o.next(lane, s)
		if !more {
			retry.Until(ctx, longestLookPause, func() bool { return marker == 0 || o.bus.RemoveJob(ctx, marker) == nil })
			return
		}
		o.publish(ctx, lane, jobs)
		pause = firstLookPause
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.spools, lane)
	s.discard()
}

// next returns a spool's oldest jobs, or ends the lane's overflow if there are none.
func (o *overflow) next(lane Lane, s *spool) (jobs []newJob, more bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if s.empty() {
		delete(o.spools, lane)
		return nil, false
	}
	jobs, err := s.pop()
	if err != nil {
		o.log.Warn().Err(err).Str("shop", lane.Shop).Str("destination", lane.Destination).
			Msg("cannot read some waiting jobs; the watchdog will replace them")
	}
	return jobs, true
}

// releaseNewest lets a lane's last jobs into JOBS ahead of their turn, since only a job that is there can be a probe.
func (o *overflow) releaseNewest(ctx context.Context, lane Lane) {
	if o == nil {
		return
	}
	var jobs []newJob
	o.mu.Lock()
	if s := o.spools[lane]; s != nil {
		jobs = s.popNewest(minTail)
	}
	o.mu.Unlock()
	o.publish(ctx, lane, jobs)
}

// publish waits only for the last job's acknowledgement, since the server takes them in order.
// A job that comes twice is a spare, and the sweep replaces one that is lost.
func (o *overflow) publish(ctx context.Context, lane Lane, jobs []newJob) {
	retry.Until(ctx, longestLookPause, func() bool {
		for i, job := range jobs {
			msg, err := job.message(lane)
			if err == nil && i < len(jobs)-1 {
				err = o.bus.Conn.PublishMsg(msg)
			} else if err == nil {
				_, err = o.bus.Publish(ctx, msg)
			}
			if err != nil {
				return false
			}
		}
		return true
	})
}

// keepMarker returns the sequence of the lane's marker, which it stores if JOBS does not have it; 0 if it cannot.
func (o *overflow) keepMarker(ctx context.Context, lane Lane, sequence uint64) uint64 {
	if sequence != 0 {
		if _, err := o.bus.StoredJob(ctx, sequence); !errors.Is(err, jetstream.ErrMsgNotFound) {
			return sequence
		}
	}
	ack, err := o.bus.Publish(ctx, &nats.Msg{Subject: Lane{overflowShop, lane.Shop}.Subject(lane.Destination)})
	if err != nil {
		return 0
	}
	return ack.Sequence
}

// overflowingLanes reads the markers.
func (b *Bus) overflowingLanes(ctx context.Context) (lanes []Lane, _ error) {
	err := b.eachSubject(ctx, Jobs, Lane{overflowShop, "*"}.Subject("*"), func(subject string) {
		tokens := strings.Split(subject, ".")
		lanes = append(lanes, Lane{tokens[3], tokens[4]})
	})
	return lanes, err
}
