package mirror_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/mirror"
)

type fixture struct {
	*testing.T
	bus    *bus.Bus
	mirror *mirror.Mirror
}

func setUp(t *testing.T) fixture {
	b := bustest.Open(t, configtest.Load(t, "version: 1"))
	return fixture{t, b, mirror.Of(b, bus.Alerts)}
}

func (f fixture) put(key, value string) uint64 {
	ack, err := f.bus.JS.Publish(f.Context(), bus.Alerts.Subject(key), []byte(value))
	require.NoError(f, err)
	return ack.Sequence
}

// read checks a reading against the bucket, and returns how many requests it took.
func (f fixture) read(keys int) uint64 {
	f.Helper()
	before := f.bus.Conn.Stats().OutMsgs
	got, err := f.mirror.Read(f.Context())
	require.NoError(f, err)
	requests := f.bus.Conn.Stats().OutMsgs - before
	want, err := f.bus.Entries(f.Context(), bus.Alerts, ">")
	require.NoError(f, err)
	require.Equal(f, want, got)
	require.Len(f, got, keys)
	return requests
}

func TestAReadingCostsWhatHasChanged(t *testing.T) {
	f := setUp(t)
	f.read(0)
	for i := range 20 {
		f.put(fmt.Sprint("key.", i), "first")
	}
	f.read(20)
	require.EqualValues(t, 2, f.read(20))
	f.put("key.3", "second")
	f.put("key.3", "third")
	require.EqualValues(t, 3, f.read(20))
}

func TestWhatWasRemovedIsGone(t *testing.T) {
	f := setUp(t)
	purged, back := f.put("purged", "x"), f.put("back", "x")
	f.put("deleted", "x")
	f.read(3)
	require.NoError(t, f.bus.DeleteRevision(t.Context(), bus.Alerts, "purged", purged))
	require.NoError(t, f.bus.DeleteRevision(t.Context(), bus.Alerts, "back", back))
	f.put("back", "y")
	f.put("deleted", "")
	f.read(1)
}

func TestABucketMadeAnewIsReadFromItsStart(t *testing.T) {
	f := setUp(t)
	f.put("key", "old")
	f.read(1)
	stream, err := f.bus.JS.Stream(t.Context(), bus.Alerts.Stream())
	require.NoError(t, err)
	require.NoError(t, f.bus.JS.DeleteStream(t.Context(), bus.Alerts.Stream()))
	_, err = f.mirror.Read(t.Context())
	require.Error(t, err, "an old copy must not pass for the bucket")
	_, err = f.bus.JS.CreateStream(t.Context(), stream.CachedInfo().Config)
	require.NoError(t, err)
	f.put("key", "new")
	f.read(1)
}

func TestReadersAtOnceEachSeeTheirOwnWrite(t *testing.T) {
	f := setUp(t)
	var readers sync.WaitGroup
	for reader := range 4 {
		readers.Go(func() {
			for round := range 10 {
				key, value := fmt.Sprint("key.", reader), fmt.Sprint(round)
				_, err := f.bus.JS.Publish(t.Context(), bus.Alerts.Subject(key), []byte(value))
				assert.NoError(t, err)
				got, err := f.mirror.Read(t.Context())
				assert.NoError(t, err)
				assert.Equal(t, value, string(got[key].Value))
			}
		})
	}
	readers.Wait()
	f.read(4)
}

// A busyBucket is written to before each request for its next message, so a reader never finds its end.
type busyBucket struct {
	jetstream.JetStream
	write func()
}

func (b busyBucket) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := b.JetStream.Stream(ctx, name)
	return busyStream{stream, b.write}, err
}

type busyStream struct {
	jetstream.Stream
	write func()
}

func (s busyStream) GetMsg(ctx context.Context, from uint64, opts ...jetstream.GetMsgOpt) (*jetstream.RawStreamMsg, error) {
	s.write()
	return s.Stream.GetMsg(ctx, from, opts...)
}

func TestAReadingEndsThoughTheWritesDoNot(t *testing.T) {
	f := setUp(t)
	f.put("quiet", "old")
	f.put("deleted", "old")
	f.put("shy", "old")
	busy, writes := false, 0
	f.bus.JS = busyBucket{f.bus.JS, func() {
		if !busy {
			return
		}
		writes++
		require.Less(t, writes, 20, "the reading follows the writes for ever")
		f.put("hot", "new")
		// These always move behind the hot key, where the reader does not come.
		f.put("shy", "new")
		f.put("born", "new")
		f.put("deleted", "")
	}}
	f.read(3)

	f.put("shy", "new")
	busy = true
	got, err := f.mirror.Read(t.Context())
	require.NoError(t, err)
	values := map[string]string{}
	for key, entry := range got {
		values[key] = string(entry.Value)
	}
	require.Equal(t, map[string]string{"quiet": "old", "hot": "new", "shy": "new", "born": "new"}, values)

	busy = false
	f.read(4)
}
