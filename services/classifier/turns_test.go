package classifier

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const neighbour = `shops:
  quiet:
    sources: {script: {platform: token, secrets: [the-secret]}}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [row]
`

// A crowdedSite has a second shop, and holds up every write of shop a until it is freed.
type crowdedSite struct {
	*site
	free    func()
	writing atomic.Int32
}

func openCrowded(t *testing.T, settings string) *crowdedSite {
	c := configtest.Load(t, strings.Replace(shopA, "shops:\n", neighbour, 1)+settings)
	freed := make(chan struct{})
	s := &crowdedSite{site: openOn(t, bustest.Open(t, c), c), free: sync.OnceFunc(func() { close(freed) })}
	s.beforeSwap = func(ctx context.Context, key string) error {
		if !strings.HasPrefix(key, "quiet") {
			s.writing.Add(1)
			select {
			case <-freed:
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}
	return s
}

func (s *crowdedSite) publishQuietly(body string) bus.Stored {
	stored, err := s.bus.PublishEvent(s.t.Context(), bus.Event{Shop: "quiet", Source: "script", Body: []byte(body)})
	require.NoError(s.t, err)
	return stored
}

func (s *crowdedSite) awaitJobs(n int) {
	require.Eventually(s.t, func() bool { return s.count(bus.Jobs) == n }, long, tick)
}

func TestANeighbourOvertakesAShopWithMoreEventsThanCanBeInProgress(t *testing.T) {
	t.Parallel()
	s := openCrowded(t, "")
	const orders = maxEvents + 20
	for id := range orders {
		s.publish("script", "", fmt.Sprintf(`{"rows":[{"id":%d},{"id":-%d.5}]}`, id, id))
	}
	s.publishQuietly(`{"id":1}`)
	s.start()
	s.awaitJobs(1)
	require.Eventually(t, func() bool { return s.writing.Load() == maxEvents }, long, tick)

	duplicate := s.publishQuietly(`{"id":1} `)
	require.Eventually(t, func() bool {
		report, err := s.bus.Inquire(t.Context(), &pb.Inquiry{Shop: "quiet", EventSequence: duplicate.Sequence})
		return err == nil && !report.Pending
	}, long, tick, "a sender does not wait for the ack floor")
	require.EqualValues(t, maxEvents, s.writing.Load())
	s.free()
	s.settle()
	require.Equal(t, []int{orders + 2, 0}, []int{s.delivered(), s.count(bus.DeadLetters)})
}

func TestOnAClusterOnlyAsManyEventsAreHeldAsItCanKeepInProgress(t *testing.T) {
	t.Parallel()
	s := openCrowded(t, "nats: {ack_wait: 2s}")
	const held, orders = 300, 400
	for id := range orders {
		s.create(fmt.Sprintf(`{"id":%d}`, id))
	}
	s.bus.Settings.Replicas = 3 // which is all that the classifier knows of a cluster
	var failures atomic.Int32
	s.beforeSwap = func(context.Context, string) error { failures.Add(1); return nats.ErrTimeout }
	s.start()
	highest := func() uint64 {
		consumer, err := s.stream(bus.Events).Consumer(t.Context(), bus.Classifier)
		require.NoError(t, err)
		return consumer.CachedInfo().Delivered.Stream
	}
	require.Eventually(t, func() bool { return failures.Load() > 3*maxEvents }, long, tick)
	require.LessOrEqual(t, highest(), uint64(held))
}

func TestLargeEventsWaitOutsideMemoryAndKeepTheirOrder(t *testing.T) {
	t.Parallel()
	s := openCrowded(t, "")
	const versions = 20 // more than the line has room for
	padding := strings.Repeat(" ", 1_900_000)
	var last bus.Stored
	s.create(`{"id":1,"total":1}`)
	for total := 2; total <= versions; total++ {
		last = s.update(fmt.Sprintf(`{"id":1,"total":%d}`, total) + padding)
	}
	s.publishQuietly(`{"id":1}`)
	s.start()
	s.awaitJobs(1)
	s.free()
	s.settle()
	r := s.run("slip", "1")
	require.Equal(t, fmt.Sprintf(`{"id":1,"total":%d}`, versions), r.Input.Record)
	require.Equal(t, []any{last.ID, uint64(1)}, []any{run.Newest(r).EventId, run.Origin(r).EventSequence})
	require.Equal(t, []string{"kept"}, s.findings(last))
}

func TestStoppingGivesBackTheEventsThatWait(t *testing.T) {
	t.Parallel()
	s := openCrowded(t, "nats: {ack_wait: 10m}")
	const orders = maxEvents + 20
	for id := range orders {
		s.create(fmt.Sprintf(`{"id":%d}`, id))
	}
	s.publishQuietly(`{"id":1}`)
	stop := s.start()
	s.awaitJobs(1)
	stop()
	s.free()
	s.start()
	s.settle()
	require.Equal(t, []int{orders + 1, 0}, []int{s.count(bus.Jobs), s.count(bus.DeadLetters)})
}

func TestEventsInProgressAreDroppedAsSoonAsTheStoreMustRestart(t *testing.T) {
	t.Parallel()
	s := open(t, "")
	storing := make(chan context.Context, 1)
	s.beforeSwap = func(ctx context.Context, _ string) error {
		storing <- ctx
		<-ctx.Done()
		return ctx.Err()
	}
	s.create(`{"id":1}`)
	stop := s.start()
	write := <-storing
	s.bus.RequestRestart(errors.New("damaged"))
	require.Error(t, write.Err(), "it could reach the next store before that is recovered")
	stop()
	s.requireNoRun("slip", "1")
	require.Zero(t, s.count(bus.DeadLetters))
}
