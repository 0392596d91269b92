package bus_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// These tests pin what Motlan leans on in JetStream, and hold the in-memory stand-ins to the same.

func embeddedBus(t *testing.T, ackWait time.Duration) *bus.Bus {
	t.Helper()
	return bustest.Open(t, &config.Config{
		Server: config.Server{DataDir: t.TempDir()},
		NATS:   config.NATS{Replicas: 1, AckWait: config.Duration{Duration: ackWait}},
	})
}

func TestStoreContract(t *testing.T) {
	bucket, err := embeddedBus(t, time.Minute).Store(t.Context(), bus.Gates)
	require.NoError(t, err)
	for name, store := range map[string]kv.Store{"jetstream": bucket, "memory": &bustest.Store{}} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			_, err := store.Get(ctx, "a.b")
			require.ErrorIs(t, err, kv.ErrNotFound)
			first, err := store.Swap(ctx, "a.b", []byte("1"), 0)
			require.NoError(t, err)
			_, err = store.Swap(ctx, "a.b", []byte("again"), 0)
			require.ErrorIs(t, err, kv.ErrConflict)

			values := make(chan string, 2)
			go store.Watch(ctx, func(e kv.Entry) { values <- string(e.Value) }) //nolint:errcheck // ends with ctx
			require.Equal(t, "1", <-values)

			var winners atomic.Int32
			var rivals sync.WaitGroup
			for range 10 {
				rivals.Go(func() {
					if _, err := store.Swap(ctx, "a.b", []byte("2"), first); err == nil {
						winners.Add(1)
					} else {
						assert.ErrorIs(t, err, kv.ErrConflict)
					}
				})
			}
			rivals.Wait()
			require.EqualValues(t, 1, winners.Load())
			require.Equal(t, "2", <-values)
			entry, err := store.Get(ctx, "a.b")
			require.NoError(t, err)
			require.Greater(t, entry.Revision, first)
		})
	}
}

type jobs interface {
	PublishJob(context.Context, *pb.Run) error
	Queue(context.Context, bus.Lane, int) (bus.Queue, error)
}

func eachQueue(t *testing.T, ackWait time.Duration, test func(t *testing.T, publish func(string), pull func() bus.Job)) {
	for name, stream := range map[string]jobs{"jetstream": embeddedBus(t, ackWait), "memory": &bustest.Jobs{AckWait: ackWait}} {
		t.Run(name, func(t *testing.T) {
			queue, err := stream.Queue(t.Context(), bus.Lane{Shop: "shop", Destination: "kho"}, 1)
			require.NoError(t, err)
			publish := func(id string) {
				r := &pb.Run{Id: id, Shop: "shop", Job: &pb.Job{Ticket: 3, Destination: "kho"}}
				require.NoError(t, stream.PublishJob(t.Context(), r))
			}
			test(t, publish, func() (job bus.Job) {
				require.NoError(t, queue.Pull(t.Context(), 1, func(j bus.Job) { job = j }))
				return job
			})
		})
	}
}

func TestANakDelaysAJobAndUsesADelivery(t *testing.T) {
	eachQueue(t, time.Hour, func(t *testing.T, publish func(string), pull func() bus.Job) {
		publish("a")
		first := pull()
		require.Equal(t, bus.Job{Lane: bus.Lane{Shop: "shop", Destination: "kho"}, Run: "a", Ticket: 3, Sequence: 1, Delivery: 1, Receipt: first.Receipt}, first)
		asked := time.Now()
		require.NoError(t, first.NakWithDelay(100*time.Millisecond))
		again := pull()
		require.GreaterOrEqual(t, time.Since(asked), 100*time.Millisecond)
		require.Equal(t, bus.Job{Lane: bus.Lane{Shop: "shop", Destination: "kho"}, Run: "a", Ticket: 3, Sequence: 1, Delivery: 2, Receipt: again.Receipt}, again)
	})
}

func TestAnUnansweredJobComesBackUntilItsDeliveriesRunOut(t *testing.T) {
	const ackWait = 30 * time.Millisecond
	eachQueue(t, ackWait, func(t *testing.T, publish func(string), pull func() bus.Job) {
		publish("poison")
		for delivery := 1; delivery <= bus.MaxDeliver(1); delivery++ {
			require.Equal(t, delivery, pull().Delivery)
		}
		publish("next")
		for range 3 { // three more ack waits pass, and only the other job comes
			require.Equal(t, "next", pull().Run)
		}
	})
}

func TestTheLedgerIsReadFromTheLeaderAndHoldsTheLargestRecord(t *testing.T) {
	b := embeddedBus(t, time.Minute)
	stream, err := b.JS.Stream(t.Context(), bus.Runs.Stream())
	require.NoError(t, err)
	require.False(t, stream.CachedInfo().Config.AllowDirect)

	limits := b.Limits(5 << 20)
	require.Equal(t, 5<<20, limits.Record)
	runs, err := b.Store(t.Context(), bus.Runs)
	require.NoError(t, err)
	largest := make([]byte, 2*(2*limits.Record+limits.Results)+1<<20)
	_, err = runs.Swap(t.Context(), "a.b.c", largest, 0)
	require.NoError(t, err)
}
