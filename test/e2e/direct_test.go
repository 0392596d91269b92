package e2e

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/cli/standin"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/test/internal/rig"
)

// burstSize orders at once are enough for an atomic batch, and few enough for each to find a free slot.
const burstSize = 24

// A clusterSite has all-in-one processes on three NATS nodes. Each one's bearer token gives its place in processes.
type clusterSite struct {
	*rig.Site
	t         *testing.T
	processes []*rig.Process
	orders    int
}

func runID(order string) string {
	return run.ID("hoa-my", "stock-slip", run.Key{Kind: run.PlainKey, Text: order})
}

func (s *clusterSite) serve() {
	s.Env = append(s.Env, "PROCESS="+strconv.Itoa(len(s.processes)))
	s.processes = append(s.processes, s.Serve())
}

// burst sends new orders all at once, and waits for their slips.
func (s *clusterSite) burst() {
	first := s.orders + 1
	s.orders += burstSize
	require.NoError(s.t, errors.Join(together(burstSize, func(i int) error {
		_, err := s.Deliver("hoa-my", standin.NewOrder(int64(first+i)).Created())
		return err
	})...))
	s.Await("the slips of a burst", func() bool {
		lost, _ := rig.WrongCounts(s.Warehouse, first, s.orders)
		return len(lost) == 0
	})
}

// atDirectWrite sends bursts until the warehouse gets a write whose job is not in the queue, and gives that write the fault.
func (s *clusterSite) atDirectWrite(fault standin.Fault) {
	jobs := s.stream(bus.Jobs)
	var met atomic.Bool
	var asking sync.Mutex
	s.Warehouse.Follow(func(r standin.Request) standin.Fault {
		if !r.Writes() || met.Load() || !asking.TryLock() {
			return nil
		}
		defer asking.Unlock()
		subject := bus.Lane{Shop: "hoa-my", Destination: "kho"}.Subject(runID(r.Order))
		if _, err := jobs.GetLastMsgForSubject(s.t.Context(), subject); errors.Is(err, jetstream.ErrMsgNotFound) && !met.Swap(true) {
			return fault
		}
		return nil
	})
	s.Await("a direct job", func() bool {
		s.burst()
		return met.Load()
	})
}

func (s *clusterSite) stream(name string) (stream jetstream.Stream) {
	js := s.JetStream()
	s.Await("a leader of "+name, func() bool {
		var err error
		stream, err = js.Stream(s.t.Context(), name)
		return err == nil && stream.CachedInfo().Cluster.Leader != ""
	})
	return stream
}

// killCaller is kill -9 for the process that waits for this reply.
func killCaller(processes []*rig.Process) standin.Fault {
	return func(x *standin.Exchange) {
		if caller, err := strconv.Atoi(strings.TrimPrefix(x.Header.Get("Authorization"), "Bearer process-")); err == nil {
			processes[caller].Kill()
		}
	}
}

// ledgerWasBatched reports whether the ledger holds a revision that came in an atomic batch.
func (s *clusterSite) ledgerWasBatched() bool {
	ledger := s.stream(bus.Runs.Stream())
	for next := uint64(1); ; {
		msg, err := ledger.GetMsg(s.t.Context(), next, jetstream.WithGetMsgSubject(">"))
		if err != nil || msg.Header.Get(server.JSBatchId) != "" {
			return err == nil
		}
		next = msg.Sequence + 1
	}
}

func TestDirectJobsOnAClusterSurviveAKillAndTheLossOfALeader(t *testing.T) {
	t.Parallel()
	cluster := bustest.NewCluster(t, 3)
	site := &clusterSite{t: t, Site: rig.NewOutside(t, cluster.URL(), rig.Shop, quick, withLookup,
		"nats: {replicas: 3}", rig.Kho(`timeout: 3s, concurrency: 64, headers: {Authorization: "Bearer process-${PROCESS}"}`))}
	site.serve()
	site.serve()

	// The write is made, and its process dies before it has heard so or published the job.
	site.atDirectWrite(standin.Commit(killCaller(site.processes)))
	site.serve()
	// Likewise, but the write is not made, so the run needs a job that nobody has published.
	site.atDirectWrite(killCaller(site.processes))
	site.serve()

	leader := site.stream(bus.Runs.Stream()).CachedInfo().Cluster.Leader
	node := cluster.Nodes[slices.IndexFunc(cluster.Nodes, func(node *server.Server) bool { return node.Name() == leader })]
	site.atDirectWrite(func(x *standin.Exchange) {
		node.Shutdown()
		standin.Serve(x)
	})
	site.atDirectWrite(standin.Serve) // on the two nodes that are left

	site.RequireOnce(1, site.orders)
	done := site.AwaitRuns("state=done", site.orders)
	require.Equal(t, runID(done[0].Key), done[0].ID, "else no job could have been found in the queue")
	require.True(t, site.ledgerWasBatched())
	require.Len(t, slices.DeleteFunc(slices.Clone(site.processes), (*rig.Process).Ended), 2, "two of the four were killed")
}
