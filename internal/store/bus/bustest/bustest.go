// Package bustest gives a test a bus of its own: a real embedded server, or parts of one in memory.
package bustest

import (
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
)

// Open starts a server in c's data_dir, on a free port, until the test ends.
func Open(tb testing.TB, c *config.Config) *bus.Bus {
	tb.Helper()
	private := *c
	private.NATS.Listen = "127.0.0.1:0"
	b, err := bus.Open(tb.Context(), &private, zerolog.Nop())
	require.NoError(tb, err)
	tb.Cleanup(b.Close)
	return b
}
