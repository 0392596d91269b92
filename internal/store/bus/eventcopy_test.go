package bus_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestACopyIsStoredOnlyAfterAnotherEventOfItsSource(t *testing.T) {
	t.Parallel()
	b := bustest.Open(t, inDir(t.TempDir()))
	event := bus.Event{Shop: "shop", Source: "web", Body: []byte("A")}
	first, err := b.PublishEvent(t.Context(), event)
	require.NoError(t, err)
	storedAfter := func(other bus.Event) uint64 {
		_, err := b.PublishEvent(t.Context(), other)
		require.NoError(t, err)
		require.NoError(t, b.PublishCopy(t.Context(), event, first))
		stream, err := b.JS.Stream(t.Context(), bus.Events)
		require.NoError(t, err)
		return stream.CachedInfo().State.Msgs
	}
	require.EqualValues(t, 2, storedAfter(bus.Event{Shop: "shop", Source: "till", Body: []byte("B")}))
	require.EqualValues(t, 4, storedAfter(bus.Event{Shop: "shop", Source: "web", Body: []byte("B")}))
	copied, err := b.Event(t.Context(), 4)
	require.NoError(t, err)
	require.Equal(t, []any{first.ID, true, "A"}, []any{copied.ID, copied.Copy, string(copied.Body)})
}
