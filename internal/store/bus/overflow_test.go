package bus_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/datadir"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	sharedJobs, longLane = 300, 2000
	// mostInMemory allows for a lane being measured once in 250 jobs, and for its marker.
	mostInMemory = sharedJobs + 250 + 1
)

// An overflowing has a lane of longLane jobs, whose runs are named by their places in it.
type overflowing struct {
	*testing.T
	bus   *bus.Bus
	dir   string
	lane  bus.Lane
	queue bus.Queue
}

func overflow(t *testing.T, prepare func(dir string)) overflowing {
	t.Parallel()
	c := inDir(t.TempDir())
	o := overflowing{T: t, bus: bustest.Open(t, c), lane: bus.Lane{Shop: "a", Destination: "kho"}}
	o.dir = filepath.Join(c.Server.DataDir, datadir.Overflow)
	o.bus.OverflowAt(sharedJobs)
	prepare(o.dir)
	for i := range longLane {
		o.publish(o.lane, i)
	}
	var err error
	o.queue, err = o.bus.Queue(t.Context(), o.lane, 1)
	require.NoError(t, err)
	o.awaitUnlisted()
	require.LessOrEqual(t, o.inMemory(), mostInMemory)
	return o
}

func (o overflowing) publish(lane bus.Lane, place int) {
	job := &pb.Job{Destination: lane.Destination, Ticket: 7}
	require.NoError(o, o.bus.PublishJob(o.Context(), &pb.Run{Id: fmt.Sprint(place), Shop: lane.Shop, Job: job}))
}

func (o overflowing) await(holds func() bool) {
	require.Eventually(o, holds, time.Minute, 5*time.Millisecond)
}

func (o overflowing) states() map[bus.Lane]bus.LaneState {
	lanes, err := o.bus.LaneStates(o.Context())
	require.NoError(o, err)
	return lanes
}

func (o overflowing) awaitUnlisted() { o.await(func() bool { return o.states()[o.lane].Unlisted }) }

func (o overflowing) inMemory() int {
	stream, err := o.bus.JS.Stream(o.Context(), bus.Jobs)
	require.NoError(o, err)
	return int(stream.CachedInfo().State.Msgs)
}

func (o overflowing) files() []string {
	files, err := filepath.Glob(filepath.Join(o.dir, "*"))
	require.NoError(o, err)
	return files
}

// drain takes n jobs, which must be all, and returns their runs.
func (o overflowing) drain(n int) (runs []string) {
	ctx, cancel := context.WithTimeout(o.Context(), time.Minute)
	defer cancel()
	for len(runs) < n {
		require.NoError(o, o.queue.Pull(ctx, min(100, n-len(runs)), func(job bus.Job) {
			require.EqualValues(o, 7, job.Ticket)
			require.NoError(o, job.Ack())
			runs = append(runs, job.Run)
		}))
	}
	o.await(func() bool { return o.inMemory() == 0 })
	require.Empty(o, o.files())
	require.False(o, o.states()[o.lane].Unlisted)
	return runs
}

func places(n int) (runs []string) {
	for i := range n {
		runs = append(runs, fmt.Sprint(i))
	}
	return runs
}

func TestALongLaneWaitsOnDiskAndKeepsItsOrder(t *testing.T) {
	o := overflow(t, func(string) {})
	require.NotEmpty(t, o.files())
	require.Equal(t, places(longLane), o.drain(longLane))
}

func TestALaneKeepsItsJobsWhenTheDiskRefusesThem(t *testing.T) {
	o := overflow(t, func(dir string) { require.NoError(t, os.WriteFile(dir, nil, 0o600)) })
	require.Equal(t, places(longLane), o.drain(longLane))
}

func TestADamagedFileCostsALaneOnlyTheJobsInIt(t *testing.T) {
	o := overflow(t, func(string) {})
	file := o.files()[0]
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	data[len(data)/2] ^= 1
	require.NoError(t, os.WriteFile(file, data, 0o600))
	require.Subset(t, places(longLane), o.drain(longLane-250))
}

func TestANeighbourOfALongLaneIsQueuedAtOnceAndListed(t *testing.T) {
	o, neighbour := overflow(t, func(string) {}), bus.Lane{Shop: "b", Destination: "kho"}
	o.publish(neighbour, 1)
	require.Equal(t, map[bus.Lane]bus.LaneState{o.lane: {Unlisted: true}, neighbour: {Queued: map[string]bool{"1": true}}}, o.states())
}

func TestTheTailOfALongLaneHasItsNewestJob(t *testing.T) {
	o := overflow(t, func(string) {})
	tail, err := o.queue.Tail(t.Context())
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint(longLane-1), tail[len(tail)-1].Run)
	require.ElementsMatch(t, places(longLane), o.drain(longLane))
}

func TestAStopLeavesNoJobsOnDisk(t *testing.T) {
	o := overflow(t, func(string) {})
	o.bus.Close()
	require.Empty(t, o.files())
}
