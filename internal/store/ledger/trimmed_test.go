package ledger

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

func numbered(n int) run.Arrival {
	return run.Arrival{
		Shop: "hoa", Flow: "slip", Plan: run.Plan{{Step: "write", Destination: "kho"}},
		Key: run.Key{Kind: run.PlainKey, Text: strconv.Itoa(n)}, Input: &pb.Input{EventSequence: 1},
	}
}

func TestTheListOfTrimmedRunsIsBoundedAndReachesOtherProcesses(t *testing.T) {
	defer func(pages uint64) { maxPages = pages }(maxPages)
	maxPages = 2
	ctx, c := t.Context(), configtest.Load(t, "version: 1")
	b := bustest.Open(t, c)
	trimmer, err := Open(ctx, b, config.NewLive(c))
	require.NoError(t, err)
	other, err := Open(ctx, b, config.NewLive(c))
	require.NoError(t, err)
	trim := func(from, to int, reach time.Time) {
		var ids []string
		for n := from; n < to; n++ {
			ids = append(ids, numbered(n).RunID())
		}
		require.NoError(t, trimmer.AddTrimmed(ctx, ids, reach))
	}
	admit := func(n int, created time.Time) (effect pb.Effect, doubted bool) {
		a := numbered(n)
		a.CreatedAt = created
		effect, err := other.Admit(ctx, a)
		require.NoError(t, err)
		e, _ := other.Get(ctx, a.RunID()) // a duplicate has no run
		return effect, e.GetUnseenSince() != nil
	}

	firstReach := b.Now().Add(-time.Hour)
	trim(0, pageSize, firstReach)
	effect, _ := admit(0, time.Time{})
	require.Equal(t, run.Duplicate, effect)

	cancellation := numbered(2)
	cancellation.Cancels = true
	_, err = other.Admit(ctx, cancellation)
	require.NoError(t, err)
	cancelled, err := other.Get(ctx, cancellation.RunID())
	require.NoError(t, err)
	require.True(t, run.IsChanged(cancelled.Run), "what the trimmed run wrote still stands")

	respelled := numbered(-2)
	respelled.OldKeys = []run.OldKey{{Key: numbered(0).Key}}
	respelled, err = other.Locate(ctx, respelled)
	require.NoError(t, err)
	effect, err = other.Admit(ctx, respelled)
	require.NoError(t, err)
	require.Equal(t, run.Duplicate, effect, "trimmed under an old form of its key")

	trim(pageSize, 2*pageSize+1, b.Now())
	pages, err := b.Entries(ctx, bus.Meta, bus.TrimmedKey+".*")
	require.NoError(t, err)
	require.Len(t, pages, 2)
	for _, n := range []int{pageSize, 2 * pageSize} {
		effect, _ = admit(n, time.Time{})
		require.Equal(t, run.Duplicate, effect, n)
	}
	effect, doubted := admit(1, firstReach)
	require.Equal(t, run.Started, effect)
	require.True(t, doubted, "its page is gone, but its creation time shows that it may have had a run")
	effect, doubted = admit(-1, firstReach.Add(time.Second))
	require.Equal(t, run.Started, effect)
	require.False(t, doubted)
}
