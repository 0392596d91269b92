package embedded_test

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestTheEmbeddedServerHasConsumersForHundredsOfShops(t *testing.T) {
	b := bustest.Open(t, &config.Config{Server: config.Server{DataDir: t.TempDir()}})
	// In memory, to spare a sync for each. The limit is the same for every stream.
	stream, err := b.JS.CreateStream(t.Context(), jetstream.StreamConfig{Name: "LANES", Storage: jetstream.MemoryStorage})
	require.NoError(t, err)
	for i := range server.JSDefaultMaxConsumersPerStream + 1 {
		_, err := stream.CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: fmt.Sprint("lane-", i)})
		require.NoError(t, err)
	}
}
