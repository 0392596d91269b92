package index

import (
	"strconv"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func TestAQuietShopsRunIsListedBeforeTheFloodInFrontOfIt(t *testing.T) {
	ctx, c := t.Context(), &config.Config{Server: config.Server{DataDir: t.TempDir()}, NATS: config.NATS{Replicas: 1}}
	b := bustest.Open(t, c)
	runs, err := b.Store(ctx, bus.Runs)
	require.NoError(t, err)
	closeRun := func(shop string, key int) {
		r, _ := run.Open(run.Arrival{
			Shop: shop, Flow: "slip", Key: run.Key{Kind: run.PlainKey, Text: strconv.Itoa(key)}, Input: &pb.Input{}, Cancels: true,
		}, b.Now())
		data, err := kv.Marshal(r)
		require.NoError(t, err)
		_, err = runs.Swap(ctx, run.LedgerKey(r.Id), data, 0)
		require.NoError(t, err)
	}
	x, err := Open(c.Server.DataDir)
	require.NoError(t, err)
	defer x.Close()
	reading := &reader{feed: x.feeds()[0], index: x, bus: b, log: zerolog.Nop()}
	closeRun("noisy", -1)
	require.NoError(t, reading.catchUp(ctx))
	for key := range quietRuns + 1 {
		closeRun("noisy", key)
	}
	closeRun("quiet", 1)
	listed := func() map[string]int {
		counts := map[string]int{}
		totals, err := x.Totals(ctx)
		require.NoError(t, err)
		for _, total := range totals {
			counts[total.Shop] += total.Runs
		}
		return counts
	}

	inTurn, strict := make(chan error, 1), make(chan error, 1)
	turns := newTurner(reading, &waiters{current: []waiter{{nil, inTurn, true}, {nil, strict, false}}})
	turns.takeIfDue(ctx)
	require.Empty(t, inTurn, "an index that is being rebuilt gives no turns")
	turns.endRound(nil)
	turns.takeIfDue(ctx)
	require.ErrorIs(t, <-inTurn, errOnlyQuiet)
	require.Empty(t, strict)
	require.Equal(t, map[string]int{"noisy": 1, "quiet": 1}, listed())
	trimmable, err := x.Trimmable(ctx, 10)
	require.NoError(t, err)
	require.Len(t, trimmable, 1, "retention takes every revision before a row's to be listed")

	require.NoError(t, reading.catchUp(ctx))
	require.Equal(t, map[string]int{"noisy": quietRuns + 2, "quiet": 1}, listed())
}
