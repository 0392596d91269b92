package bus_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

const roomConfig = "version: 1\nshops: {a: {sources: {web: {platform: token, secrets: [the-secret]}}}}\n"

func measure(t *testing.T, b *bus.Bus, maxStorage config.Size) bus.Capacity {
	t.Helper()
	room, err := b.Capacity(t.Context(), maxStorage)
	require.NoError(t, err)
	return room
}

func storeEvent(t *testing.T, b *bus.Bus, size int) {
	t.Helper()
	_, err := b.PublishEvent(t.Context(), bus.Event{Shop: "a", Source: "web", Body: bytes.Repeat([]byte("x"), size)})
	require.NoError(t, err)
}

func TestCapacityReservesForAnEventUntilItIsClassified(t *testing.T) {
	b := bustest.Open(t, configtest.Load(t, roomConfig))
	require.Equal(t, "the disk", measure(t, b, 0).LimitedBy.String())
	storeEvent(t, b, 300_000)
	room := measure(t, b, 1<<20)
	require.InDelta(t, 300_000, room.Used, 1000)
	require.True(t, room.Full())

	feed, err := b.Feed(t.Context())
	require.NoError(t, err)
	require.True(t, measure(t, b, 1<<20).Full())
	require.NoError(t, feed.Pull(t.Context(), 1, func(d bus.Delivery) { require.NoError(t, d.Ack()) }))
	require.Eventually(t, func() bool { return !measure(t, b, 1<<20).Full() }, time.Minute, 10*time.Millisecond)
}

func TestCapacityRespectsAnOutsideAccountsLimit(t *testing.T) {
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
	})
	require.NoError(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	require.True(t, s.ReadyForConnections(time.Minute))
	b, err := bus.Open(t.Context(), configtest.Load(t, roomConfig+"nats: {url: '"+s.ClientURL()+"'}"), zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(b.Close)
	storeEvent(t, b, 300_000)
	require.False(t, measure(t, b, 0).Full(), "no limit is known")

	require.NoError(t, s.GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{
		"": {MaxStore: 1 << 20, MaxMemory: -1, MaxStreams: -1, MaxConsumers: -1},
	}))
	room := measure(t, b, 1<<30)
	require.Equal(t, "the NATS account", room.LimitedBy.String())
	require.True(t, room.Full())
}
