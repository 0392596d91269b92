package bus_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestAPullOnAClusterGetsEveryEventThatWasSentForIt(t *testing.T) {
	t.Parallel()
	b, err := new(startLog).open(t, at(bustest.NewCluster(t, 3).URL(), 3))
	require.NoError(t, err)
	feed, err := b.Feed(t.Context())
	require.NoError(t, err)
	// A pull ends once for its count, and once for its bytes.
	const small, large, largeSize = 10, 20, 1_000_000
	for i := range small + large {
		size := map[bool]int{true: 1, false: largeSize}[i < small]
		_, err := b.PublishEvent(t.Context(), bus.Event{Shop: "shop", Source: "web", Body: bytes.Repeat([]byte{byte(i)}, size)})
		require.NoError(t, err)
	}
	var pulled uint64
	take := func(d bus.Delivery) {
		pulled++
		require.Equal(t, pulled, d.Event.Sequence)
	}
	require.NoError(t, feed.Pull(t.Context(), small, take))
	require.EqualValues(t, small, pulled)
	require.NoError(t, feed.Pull(t.Context(), large, take))
	require.EqualValues(t, small+16<<20/largeSize, pulled)
}
