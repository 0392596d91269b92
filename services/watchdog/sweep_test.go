package watchdog

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/gatestore"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// exhaust takes the lane's jobs as a writer would that stops each time, until the server gives up on n of them.
func (f *fixture) exhaust(n int) {
	queue, err := f.Bus.Queue(f.Context(), kho, 1)
	require.NoError(f, err)
	stop := f.background(func(ctx context.Context) error {
		for ctx.Err() == nil {
			_ = queue.Pull(ctx, 1, func(bus.Job) {})
		}
		return nil
	})
	f.eventually("the advisories", func() bool { return f.stored(bus.DeadLetters) >= n })
	stop()
}

func (f *fixture) purge(stream string) {
	s, err := f.Bus.JS.Stream(f.Context(), stream)
	require.NoError(f, err)
	require.NoError(f, s.Purge(f.Context()))
}

func calling(timeout time.Duration) func(*pb.Run) {
	return func(r *pb.Run) {
		run.Claim(r, &pb.Intent{At: timestamppb.Now(), TimeoutMs: uint64(timeout.Milliseconds())})
	}
}

func TestAJobThatKeepsKillingItsWriterBecomesADeadLetter(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"advisory", "sweep"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			f := setUp(t)
			plain, doubtful, movedOn := f.admit(1, nil), f.admit(2, calling(time.Second)), f.admit(3, nil)
			f.exhaust(3)
			e, err := f.Ledger.Get(t.Context(), movedOn.Id)
			require.NoError(t, err)
			run.Requeue(e.Run) // and its writer stopped before publishing
			require.NoError(t, f.Ledger.Save(t.Context(), &e))

			if way == "sweep" {
				f.purge(bus.DeadLetters)
				f.start()
			} else {
				w := f.idle()
				f.background(func(ctx context.Context) error { w.readDeadLetters(ctx); return nil })
			}
			require.Equal(t, run.ClassExhausted, f.awaitDeath(plain).Class)
			require.Equal(t, run.ClassUnknown, f.awaitDeath(doubtful).Class)
			f.eventually("only the fresh job is left", func() bool {
				_, err := f.Bus.StoredJob(t.Context(), 3)
				return err != nil && f.stored(bus.Jobs) == 1
			})
			require.Equal(t, run.New, f.get(movedOn).State)
		})
	}
}

// This pins what the sweep assumes of the server's ack floor.
func TestOnlyJobsOutOfDeliveriesCountAsExhausted(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	spent := f.admit(1, nil)
	f.exhaust(1)
	f.Bus.Settings.AckWait.Duration = time.Hour
	queue, err := f.Bus.Queue(t.Context(), kho, 1)
	require.NoError(t, err)
	take := func(key int) (taken bus.Job) {
		for f.admit(key, nil); taken.Run == ""; {
			require.NoError(t, queue.Pull(t.Context(), 1, func(job bus.Job) { taken = job }))
		}
		return taken
	}
	exhausted := func() (runs []string) {
		lanes, err := f.Bus.LaneStates(t.Context())
		require.NoError(t, err)
		jobs, err := f.Bus.ExhaustedJobs(t.Context(), kho, lanes[kho])
		require.NoError(t, err)
		for _, job := range jobs {
			runs = append(runs, job.Run)
		}
		return runs
	}
	require.Equal(t, []string{spent.Id}, exhausted(), "nothing is pending")

	second := take(2)
	require.Empty(t, exhausted(), "the floor has not moved, so the two cannot be told apart")
	require.NoError(t, second.Ack())
	f.eventually("the ack", func() bool { return f.stored(bus.Jobs) == 1 })
	take(3)
	f.admit(4, nil)
	require.Equal(t, []string{spent.Id}, exhausted(), "it lies below the floor")
}

// A cluster leaves a slow consumer out of its list, which to the sweep is the same as there being none.
func TestALaneWhoseConsumerIsNotListedIsLeftAlone(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	taken := f.admit(1, nil)
	queue, err := f.Bus.Queue(t.Context(), kho, 1)
	require.NoError(t, err)
	for held := false; !held; {
		require.NoError(t, queue.Pull(t.Context(), 1, func(bus.Job) { held = true }))
	}
	require.NoError(t, f.Bus.JS.DeleteConsumer(t.Context(), bus.Jobs, kho.Consumer()))
	waiting := f.admit(2, nil)

	sweeper := f.idle()
	f.Bus.Settings.AckWait.Duration = 0 // no grace spares them
	for range 2 {
		require.NoError(t, sweeper.sweeper.Sweep(t.Context(), f.Config.Get()))
	}
	require.EqualValues(t, 2, f.stored(bus.Jobs))
	for _, r := range []*pb.Run{taken, waiting} {
		require.Equal(t, run.New, f.get(r).State)
		require.Equal(t, r.Tickets, f.get(r).Tickets)
	}
}

func TestALostJobIsReplacedAndALostLetterPublishedAgain(t *testing.T) {
	t.Parallel()
	f := setUp(t)
	healthy, jobless, untold := f.admit(1, nil), f.store(2, nil), f.store(3, killed(run.ClassBusiness, "refused"))
	f.start()
	f.awaitDeath(untold)
	f.await(f.staff, "dead_letter", 1)
	f.eventually("a second job", func() bool { return f.stored(bus.Jobs) >= 2 })
	require.Greater(t, f.get(jobless).Tickets, jobless.Tickets)
	require.Equal(t, healthy.Tickets, f.get(healthy).Tickets)
}

func TestTheSweepLeavesAFreshRunToWhoeverChangedIt(t *testing.T) {
	t.Parallel()
	f := setUp(t, "ack_wait: 200ms", "ack_wait: 1h")
	f.store(1, nil)
	f.store(2, killed(run.ClassBusiness, "refused"))
	require.NoError(t, f.idle().sweeper.Sweep(t.Context(), f.Config.Get()))
	require.Zero(t, f.stored(bus.Jobs)+f.stored(bus.DeadLetters))
}

func TestMaxWaitSparesACallInFlightAndTimeUnderAPause(t *testing.T) {
	t.Parallel()
	f := setUp(t, "max_wait: 24h", "max_wait: 1h")
	aged := func(age time.Duration, then func(*pb.Run)) func(*pb.Run) {
		return func(r *pb.Run) { r.Job.Since = timestamppb.New(time.Now().Add(-age)); then(r) }
	}
	gates, err := f.Bus.Store(t.Context(), bus.Gates)
	require.NoError(t, err)
	twoHoursAgo := gatestore.New(gates, func() time.Time { return time.Now().Add(-2 * time.Hour) })
	require.NoError(t, twoHoursAgo.Pause(t.Context(), f.Config.Get().Shops["hoa"].Destinations["kho"], "Lan", ""))
	overdue := f.admit(1, aged(4*time.Hour, func(*pb.Run) {}))
	inFlight := f.admit(2, aged(4*time.Hour, calling(time.Hour)))
	paused := f.admit(3, aged(150*time.Minute, func(*pb.Run) {}))

	require.NoError(t, f.idle().sweeper.Sweep(t.Context(), f.Config.Get()))
	require.Equal(t, run.ClassExhausted, f.get(overdue).Death.GetClass())
	require.Contains(t, f.get(overdue).Death.Reason, "max_wait")
	require.Equal(t, run.Running, f.get(inFlight).State)
	require.Equal(t, run.New, f.get(paused).State)
}

func TestRunsFollowAReload(t *testing.T) {
	t.Parallel()
	for name, edits := range map[string][]string{
		"shop hoa":   {"  hoa:", "  lan:"},
		"flow slip":  {"[slip, other]", "[other]"},
		"step write": {"name: write", "name: enter"},
		"moved":      {"to: kho", "to: spare"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t)
			r := f.admit(1, nil)
			_, err := f.Bus.Queue(t.Context(), kho, 1)
			require.NoError(t, err)
			f.Config.Set(f.load(edits...))
			require.NoError(t, f.idle().sweeper.Sweep(t.Context(), f.Config.Get()))
			require.Equal(t, "kho", f.get(r).Job.GetDestination(), "the reload may still be rolling")

			f.start()
			if name != "moved" {
				require.Equal(t, run.ClassConfig, f.awaitDeath(r).Class)
				require.Contains(t, f.await(f.it, "dead_letter", 1).Message, name+" is no longer")
				return
			}
			f.eventually("only the new lane is left", func() bool {
				lanes, err := f.Bus.LaneStates(t.Context())
				return err == nil && len(lanes) == 1 && lanes[bus.Lane{Shop: "hoa", Destination: "spare"}].Queued[r.Id]
			})
		})
	}
}
