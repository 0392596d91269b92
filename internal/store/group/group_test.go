package group_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
)

const crowd = 200

func inDir(dir string) *config.Config {
	return &config.Config{
		Server: config.Server{DataDir: dir},
		NATS:   config.NATS{Replicas: 1, DedupWindow: config.Duration{Duration: time.Hour}},
	}
}

// onEachStore runs a test on the embedded server and on a cluster.
func onEachStore(t *testing.T, test func(*testing.T, *config.Config)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, inDir(t.TempDir())) })
	t.Run("cluster", func(t *testing.T) { test(t, onCluster(bustest.NewCluster(t, 3))) })
}

func onCluster(cluster *bustest.Cluster) *config.Config {
	c := inDir("")
	c.NATS.URL, c.NATS.Replicas = config.Secret(cluster.URL()), 3
	return c
}

// atOnce calls do with each number from first, for a crowd of them.
func atOnce(first int, do func(n int)) {
	var all sync.WaitGroup
	start := make(chan struct{})
	for n := first; n < first+crowd; n++ {
		all.Go(func() {
			<-start
			do(n)
		})
	}
	close(start)
	all.Wait()
}

func storedAt(t *testing.T, b *bus.Bus, name string, sequence uint64) *jetstream.RawStreamMsg {
	stream, err := b.JS.Stream(t.Context(), name)
	require.NoError(t, err)
	msg, err := stream.GetMsg(t.Context(), sequence)
	require.NoError(t, err)
	return msg
}

// untilBatched sends crowds until some writes have shared a batch, and returns how many it sent.
// Each write returns the sequence that it was told, where the stream must have its number.
func untilBatched(t *testing.T, b *bus.Bus, stream string, write func(n int) uint64) (sent int) {
	for batched := false; !batched; sent += crowd {
		require.Less(t, sent, 50*crowd, "no writes shared a batch")
		var sequences [crowd]uint64
		atOnce(sent, func(n int) { sequences[n-sent] = write(n) })
		for i, sequence := range sequences {
			msg := storedAt(t, b, stream, sequence)
			require.Equal(t, fmt.Sprint(sent+i), string(msg.Data))
			batched = batched || msg.Header.Get(server.JSBatchId) != ""
		}
	}
	return sent
}

// A restart makes the group forget what it has sent, so that only the server's refusal of a batch shows a copy.
func TestEventsThatShareABatchAreEachStoredOnce(t *testing.T) { onEachStore(t, eventsShareABatch) }

func eventsShareABatch(t *testing.T, c *config.Config) {
	b := bustest.Open(t, c)
	publish := func(n int) bus.Stored {
		stored, err := b.PublishEvent(t.Context(), bus.Event{Shop: "shop", Source: "web", Body: fmt.Append(nil, n)})
		assert.NoError(t, err)
		return stored
	}
	sent := untilBatched(t, b, bus.Events, func(n int) uint64 { return publish(n).Sequence })
	b.Close()
	b = bustest.Open(t, c)

	var fresh atomic.Int32
	var answers [crowd]bus.Stored
	number := func(i int) int { return sent - crowd/4 + i/2 } // each twice, and half of them old
	atOnce(0, func(i int) {
		if answers[i] = publish(number(i)); !answers[i].Duplicate {
			fresh.Add(1)
			assert.GreaterOrEqual(t, number(i), sent)
		}
	})
	require.EqualValues(t, crowd/4, fresh.Load())
	for i, answer := range answers {
		require.Equal(t, fmt.Sprint(number(i)), string(storedAt(t, b, bus.Events, answer.Sequence).Data))
	}
}

func TestAnEventThatIsSentTwiceAtOnceIsStoredOnce(t *testing.T) { onEachStore(t, sendEachTwice) }

func sendEachTwice(t *testing.T, c *config.Config) {
	b := bustest.Open(t, c)
	var fresh atomic.Int32
	publish := func(n int) uint64 {
		stored, err := b.PublishEvent(t.Context(), bus.Event{Shop: "shop", Source: "web", Body: fmt.Append(nil, n)})
		if assert.NoError(t, err); !stored.Duplicate {
			fresh.Add(1)
		}
		return stored.Sequence
	}
	sent := untilBatched(t, b, bus.Events, func(n int) uint64 {
		other := make(chan uint64)
		go func() { other <- publish(n) }()
		sequence := publish(n)
		assert.Equal(t, sequence, <-other)
		return sequence
	})
	require.EqualValues(t, sent, fresh.Load())
}

func TestSwapsThatShareABatchHaveOneWinnerEach(t *testing.T) { onEachStore(t, swapsShareABatch) }

func swapsShareABatch(t *testing.T, c *config.Config) {
	b := bustest.Open(t, c)
	runs, err := b.Store(t.Context(), bus.Runs)
	require.NoError(t, err)
	var revisions sync.Map
	untilBatched(t, b, bus.Runs.Stream(), func(n int) uint64 {
		revision, err := runs.Swap(t.Context(), fmt.Sprint("run.", n), fmt.Append(nil, n), 0)
		assert.NoError(t, err)
		revisions.Store(n, revision)
		return revision
	})
	b.Close()
	runs, err = bustest.Open(t, c).Store(t.Context(), bus.Runs)
	require.NoError(t, err)

	// Each key has two rivals who read it, one who takes it for new, and one who read something else.
	var winners [crowd / 4]atomic.Int32
	atOnce(0, func(i int) {
		key := fmt.Sprint("run.", i/4)
		stored, _ := revisions.Load(i / 4)
		read := stored.(uint64)
		revision, err := runs.Swap(t.Context(), key, fmt.Append(nil, i), []uint64{read, read, 0, read + 1e6}[i%4])
		if err != nil {
			assert.ErrorIs(t, err, kv.ErrConflict)
			return
		}
		winners[i/4].Add(1)
		entry, err := runs.Get(t.Context(), key)
		assert.NoError(t, err)
		assert.Less(t, i%4, 2)
		assert.Equal(t, kv.Entry{Key: key, Value: fmt.Append(nil, i), Revision: revision}, entry)
	})
	for i := range winners {
		require.EqualValues(t, 1, winners[i].Load())
	}
}

func TestAClustersStreamThatTakesNoBatchesIsLeftSoAndStillWritten(t *testing.T) {
	t.Parallel()
	c := onCluster(bustest.NewCluster(t, 3))
	earlier := bustest.Open(t, c)
	events, err := earlier.JS.Stream(t.Context(), bus.Events)
	require.NoError(t, err)
	settings := events.CachedInfo().Config
	settings.AllowAtomicPublish = false
	_, err = earlier.JS.UpdateStream(t.Context(), settings)
	require.NoError(t, err)

	for i, b := range []*bus.Bus{earlier, bustest.Open(t, c)} {
		atOnce(i*crowd, func(n int) {
			stored, err := b.PublishEvent(t.Context(), bus.Event{Shop: "shop", Source: "web", Body: fmt.Append(nil, n)})
			assert.NoError(t, err)
			assert.False(t, stored.Duplicate)
		})
	}
	info, err := events.Info(t.Context())
	require.NoError(t, err)
	require.False(t, info.Config.AllowAtomicPublish)
	require.EqualValues(t, 2*crowd, info.State.Msgs)
}
