package bus_test

import (
	"context"
	"fmt"
	"math"
	"sync"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
)

func TestListingLanesOverSeveralPagesEndsWhileJobsKeepComing(t *testing.T) {
	b := bustest.Open(t, &config.Config{Server: config.Server{DataDir: t.TempDir()}})
	// The growing lane sorts first, so it pushes the other one from page to page.
	growing, stuck := bus.Lane{Shop: "an-nhien", Destination: "kho"}, bus.Lane{Shop: "hoa-my", Destination: "kho"}
	const waiting = server.JSMaxSubjectDetails + 1000
	for i := 1; i <= waiting; i++ {
		if subject := stuck.Subject(fmt.Sprint(i)); i%1000 != 0 {
			require.NoError(t, b.Conn.Publish(subject, nil))
		} else { // waits for the server to keep up
			_, err := b.JS.Publish(t.Context(), subject, nil)
			require.NoError(t, err)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	var intake sync.WaitGroup
	defer intake.Wait()
	defer stop()
	intake.Go(func() {
		for i := 0; i < waiting && ctx.Err() == nil; i++ {
			_, _ = b.JS.Publish(ctx, growing.Subject(fmt.Sprint(i)), nil)
		}
	})

	lanes, err := b.LaneStatesWithin(t.Context(), math.MaxInt)
	require.NoError(t, err)
	require.Equal(t, waiting, len(lanes[stuck].Queued))
}

func TestOnlyTheShortLanesOfALongQueueAreListed(t *testing.T) {
	b := bustest.Open(t, &config.Config{Server: config.Server{DataDir: t.TempDir()}})
	short, long, unserved := bus.Lane{Shop: "a", Destination: "kho"}, bus.Lane{Shop: "b", Destination: "kho"}, bus.Lane{Shop: "c", Destination: "kho"}
	for lane, jobs := range map[bus.Lane]int{short: 2, long: 5, unserved: 1} {
		for i := range jobs {
			_, err := b.JS.Publish(t.Context(), lane.Subject(fmt.Sprint(i)), nil)
			require.NoError(t, err)
		}
		if lane != unserved {
			_, err := b.Queue(t.Context(), lane, 1)
			require.NoError(t, err)
		}
	}
	lanes, err := b.LaneStatesWithin(t.Context(), 6, short, long, unserved)
	require.NoError(t, err)
	require.Equal(t, map[bus.Lane]bus.LaneState{
		short: {Queued: map[string]bool{"0": true, "1": true}}, long: {Unlisted: true}, unserved: {Unlisted: true},
	}, lanes)
}

func TestTheTailOfALaneIsItsLastJobsHoweverManyOthersLieBetween(t *testing.T) {
	b := bustest.Open(t, &config.Config{Server: config.Server{DataDir: t.TempDir()}})
	lane, other := bus.Lane{Shop: "a", Destination: "kho"}, bus.Lane{Shop: "b", Destination: "kho"}
	queue, err := b.Queue(t.Context(), lane, 1)
	require.NoError(t, err)
	queued := 0
	for _, more := range []int{0, 3, 500, 2} {
		for range more {
			queued++
			require.NoError(t, b.Conn.Publish(lane.Subject(fmt.Sprint(queued)), nil))
		}
		for range 1000 {
			require.NoError(t, b.Conn.Publish(other.Subject("x"), nil))
		}
		_, err := b.JS.Publish(t.Context(), other.Subject("x"), nil)
		require.NoError(t, err)
		tail, err := queue.Tail(t.Context())
		require.NoError(t, err)
		require.True(t, len(tail) >= min(queued, 64) && len(tail) <= 128, "%d of %d", len(tail), queued)
		for i, job := range tail {
			require.Equal(t, fmt.Sprint(queued-len(tail)+i+1), job.Run)
		}
	}
}
