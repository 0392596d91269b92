package watchdog

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/alert"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// withNeighbour adds the shop lan, which has no channel of its own.
var withNeighbour = []string{"shops:\n", `shops:
  lan:
    timezone: ZONE
    sources: {web: {platform: token, secrets: [source-secret], silence: off}}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [slip]
`}

// A stalledStore never gets to write the runs of the shop hoa.
type stalledStore struct{ kv.Store }

func (s stalledStore) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	if strings.HasPrefix(key, "hoa.") {
		<-ctx.Done()
		return 0, ctx.Err()
	}
	return s.Store.Swap(ctx, key, value, revision)
}

// startStalled starts the loops that shops share. Their work for hoa never ends.
func (f *fixture) startStalled() {
	runs, err := f.Bus.Store(f.Context(), bus.Runs)
	require.NoError(f, err)
	w := f.idle()
	w.waker.Ledger = ledger.New(stalledStore{runs}, f.Bus, f.Config)
	w.notifier.Ledger = w.waker.Ledger
	for _, loop := range []func(context.Context){
		w.readDeadLetters, w.sendNotices,
		func(ctx context.Context) { w.repeat(ctx, "wake", w.waker.WakeDue) },
		func(ctx context.Context) { w.repeat(ctx, "tell", w.notifier.Pending) },
	} {
		f.background(func(ctx context.Context) error { loop(ctx); return nil })
	}
}

func (f *fixture) admitAtLan(edit func(*pb.Run)) *pb.Run {
	r := f.newRun("lan", "slip", 1, f.Bus.Now())
	edit(r)
	require.NoError(f, f.Ledger.Save(f.Context(), &ledger.Entry{Run: r}))
	require.NoError(f, f.Ledger.Publish(f.Context(), r))
	return r
}

func TestANeighboursDeadLetterIsToldBeforeThoseInFrontOfIt(t *testing.T) {
	t.Parallel()
	f := setUp(t, withNeighbour...)
	first := f.admit(1, killed(run.ClassBusiness, "no total"))
	for death := range uint32(1100) { // more than a consumer delivers unanswered by default
		data, err := kv.Marshal(&pb.DeadLetter{Run: first.Id, Death: death + 2})
		require.NoError(t, err)
		_, err = f.Bus.JS.Publish(t.Context(), "motlan.dead.hoa.slip", data)
		require.NoError(t, err)
	}
	neighbour := f.admitAtLan(killed(run.ClassBusiness, "no total"))
	f.startStalled()
	f.awaitDeath(neighbour)
	require.Equal(t, "lan", f.await(f.it, "dead_letter", 1).Shop)
	require.False(t, f.get(first).Death.Told)
}

func TestANeighbourWakesAndIsAskedWhileAnotherShopsRunsTakeLong(t *testing.T) {
	t.Parallel()
	f := setUp(t, append(withNeighbour, "steps: [{name: write,", "steps: [{name: nap, wait: 50ms}, {name: ask, approve: {text: ok, within: 1h}}, {name: write,")...)
	first := f.store(1, nil)
	f.startStalled()
	f.eventually("hoa's run is overdue", func() bool { return f.Bus.Now().Sub(first.Wait.Due.AsTime()).Seconds() > 0.2 })
	f.admitAtLan(func(*pb.Run) {})
	require.Equal(t, "lan", f.await(f.it, "approval", 1).Shop)
	require.Equal(t, "nap", f.get(first).Wait.Step)
}

func TestTheSweepRepairsANeighboursRunBeforeAnotherShopsLongList(t *testing.T) {
	t.Parallel()
	const jobless = 150
	f := setUp(t, withNeighbour...)
	var storing sync.WaitGroup
	for key := range jobless {
		storing.Go(func() { f.store(key, nil) })
		storing.Go(func() { // the same number, so that neither goes first for being shorter
			assert.NoError(t, f.Ledger.Save(t.Context(), &ledger.Entry{Run: f.newRun("lan", "slip", key, f.Bus.Now())}))
		})
	}
	storing.Wait()
	stored := f.Bus.Now()
	f.eventually("the jobs are overdue", func() bool { return f.Bus.Now().Sub(stored) > 2*f.Bus.Settings.AckWait.Duration })

	require.NoError(t, f.idle().sweeper.Sweep(t.Context(), f.Config.Get()))
	require.Equal(t, 2*jobless, f.stored(bus.Jobs))
	logs := f.logs.String()
	require.Less(t, strings.Index(logs, `"shop":"lan"`), strings.LastIndex(logs, `"shop":"hoa"`))
	require.Less(t, strings.Index(logs, `"shop":"hoa"`), strings.LastIndex(logs, `"shop":"lan"`))
}

func TestAFloodOfNoticesTakesTurnsWithTheOthersAtASharedChannel(t *testing.T) {
	t.Parallel()
	const flood = 30
	f := setUp(t, append(withNeighbour, "notify: [staff]", "notify: [it]", `url: "IT_URL"`, `url: "IT_URL", rate: 20/s`,
		"steps: [{name: write,", "steps: [{name: ask, approve: {text: ok, within: 1h}}, {name: write,")...)
	w := f.idle()
	tell := func() {
		require.NoError(t, f.Index.CatchUp(t.Context()))
		require.NoError(t, w.notifier.Pending(t.Context(), f.Config.Get()))
	}
	for key := range flood {
		f.store(key, nil)
	}
	tell()
	f.admitAtLan(func(*pb.Run) {})
	tell()
	f.start()
	f.await(f.it, "approval", flood+1)
	require.Less(t, slices.IndexFunc(f.it.of("approval"), func(m message) bool { return m.Shop == "lan" }), flood/2)
}

func TestTheNoticesOfAReplacedChannelGoToItsAudiencesPresentOnes(t *testing.T) {
	t.Parallel()
	for _, restart := range []bool{false, true} {
		t.Run(fmt.Sprint("restart=", restart), func(t *testing.T) {
			t.Parallel()
			f := setUp(t)
			post := func(text string, channels ...string) {
				require.NoError(t, f.Bus.PublishNotice(t.Context(), &pb.Notice{
					Id: text, Kind: "changed", Shop: "hoa", Message: text, Channels: channels, Audience: uint32(alert.Business),
				}))
			}
			post("delivered", "hoa.staff")
			stop := f.start()
			f.eventually("the first is sent", func() bool { return f.settled("hoa_staff") == 1 })
			f.staff.status.Store(http.StatusForbidden)
			post("first", "hoa.staff")
			post("second", "hoa.staff")
			f.eventually("the channel refuses", func() bool { return f.staff.calls.Load() > 1 })

			replacement := newChannel(t)
			if restart {
				stop()
			}
			f.Config.Set(f.load("[staff]", "[team]", `staff: {type: webhook, url: "STAFF_URL"`, `team: {type: webhook, url: "`+replacement.URL+`"`))
			if restart {
				f.start()
			}
			require.Equal(t, "first", f.await(replacement, "changed", 1).Message)
			require.Equal(t, "second", f.await(replacement, "changed", 2).Message)
			f.eventually("they leave the old queue", func() bool { return f.stored(bus.Notices) == 1+2 })
			require.Empty(t, f.it.of("changed"))
		})
	}
}
