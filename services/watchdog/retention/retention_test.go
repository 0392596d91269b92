package retention

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

type fixture struct {
	*testing.T
	Trimmer
	config *config.Config // keeps nothing
}

func setUp(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, config: &config.Config{Server: config.Server{DataDir: t.TempDir()}, NATS: config.NATS{Replicas: 1}}}
	f.Bus = bustest.Open(t, f.config)
	var err error
	f.Ledger, err = ledger.Open(t.Context(), f.Bus, config.NewLive(f.config))
	require.NoError(t, err)
	f.Index, _ = f.follow(t.TempDir())
	return f
}

func (f *fixture) follow(dir string) (x *index.Index, stop func()) {
	x, err := index.Open(dir)
	require.NoError(f, err)
	ctx, cancel := context.WithCancel(f.Context())
	done := make(chan error)
	go func() { done <- x.Follow(ctx, f.Bus, zerolog.Nop()) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(f, <-done)
		require.NoError(f, x.Close())
	})
	f.Cleanup(stop)
	return x, stop
}

func arrival(key string) run.Arrival {
	return run.Arrival{
		Shop: "hoa", Flow: "slip", Key: run.Key{Kind: run.PlainKey, Text: key},
		Plan: run.Plan{{Step: "write", Destination: "kho"}}, Input: &pb.Input{Record: "{}"},
	}
}

func (f *fixture) store(key string, edit func(*pb.Run)) *ledger.Entry {
	r, _ := run.Open(arrival(key), f.Bus.Now())
	edit(r)
	e := &ledger.Entry{Run: r}
	require.NoError(f, f.Ledger.Save(f.Context(), e))
	return e
}

func done(r *pb.Run) {
	run.Skip(r, arrival("").Plan, time.Now())
	r.Steps[0].Skipped = false
}

func (f *fixture) indexed(x *index.Index) (keys []string) {
	require.NoError(f, x.CatchUp(f.Context()))
	rows, err := x.OpenedSince(f.Context(), "hoa", "slip", time.Time{})
	require.NoError(f, err)
	for _, row := range rows {
		keys = append(keys, row.Key)
	}
	return keys
}

func (f *fixture) state(stream string) jetstream.StreamState {
	s, err := f.Bus.JS.Stream(f.Context(), stream)
	require.NoError(f, err)
	return s.CachedInfo().State
}

func TestOnlyFinishedRunsGoAndEveryIndexNotices(t *testing.T) {
	f := setUp(t)
	f.store("new", func(*pb.Run) {})
	unseen := f.store("finishes unseen", func(*pb.Run) {})
	f.store("waiting", run.Defer)
	f.store("dead", func(r *pb.Run) { run.Kill(r, run.ClassBusiness, phrase.Verbatim("refused"), time.Now()) })
	owing := f.store("owing", func(r *pb.Run) { done(r); r.Change = &pb.Change{NoticeOnly: true} })
	f.store("closed", func(r *pb.Run) { run.Inform(r, run.Arrival{Cancels: true, Input: &pb.Input{}}, time.Now()) })
	for i := range batchSize + 1 {
		f.store(fmt.Sprint(i), done)
	}
	dir := t.TempDir()
	absent, stop := f.follow(dir)
	require.Len(t, f.indexed(absent), batchSize+7)
	stop()
	done(unseen.Run)
	require.NoError(t, f.Ledger.Save(t.Context(), unseen))

	require.NoError(t, f.Trim(t.Context(), f.config))
	kept := []string{"new", "waiting", "dead", "owing"}
	require.EqualValues(t, len(kept), f.state(bus.Runs.Stream()).Msgs, "no marker is left")
	require.ElementsMatch(t, kept, f.indexed(f.Index))
	absent, _ = f.follow(dir)
	require.ElementsMatch(t, kept, f.indexed(absent), "in a process that was down meanwhile")

	owing.Change.Told = true
	require.NoError(t, f.Ledger.Save(t.Context(), owing))
	f.store("0", func(*pb.Run) {}) // a trimmed key is free again
	require.NoError(t, f.Trim(t.Context(), f.config))
	require.ElementsMatch(t, []string{"new", "waiting", "dead", "0"}, f.indexed(absent))
}

func TestARunThatAStoppedPassRemovedLeavesEveryIndex(t *testing.T) {
	for name, rebuilt := range map[string]bool{"the watchdog keeps its index": false, "its index is rebuilt": true} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			f.store("waiting", run.Defer)
			old := f.store("old", done)
			cutoff := f.Bus.Now()
			f.store("young", done)
			console, _ := f.follow(t.TempDir())
			require.Len(t, f.indexed(console), 3)

			rows, err := f.olderThan(t.Context(), cutoff)
			require.NoError(t, err)
			require.NoError(t, f.Ledger.AddTrimmed(t.Context(), []string{old.Id}, newestChange(rows)))
			require.NoError(t, f.remove(t.Context(), rows[0])) // and the pass stops before its mark
			if rebuilt {
				f.Index, _ = f.follow(t.TempDir())
			}

			require.NoError(t, f.trimRuns(t.Context(), cutoff))
			require.ElementsMatch(t, []string{"waiting", "young"}, f.indexed(console))
			require.ElementsMatch(t, []string{"waiting", "young"}, f.indexed(f.Index))
		})
	}
}

func TestAChangedOrSleepingRunStays(t *testing.T) {
	f := setUp(t)
	changed := f.store("changed", func(r *pb.Run) { done(r); r.Difference = &pb.Difference{Manual: pb.Manual_MANUAL_UNKNOWN} })
	f.store("asleep", func(r *pb.Run) { r.State, r.Job, r.Wait = run.Waiting, nil, &pb.Wait{Due: r.CreatedAt} })
	f.store("done", done)
	require.NoError(t, f.Trim(t.Context(), f.config))
	require.ElementsMatch(t, []string{"changed", "asleep"}, f.indexed(f.Index))

	changed.Difference = nil
	require.NoError(t, f.Ledger.Save(t.Context(), changed))
	require.NoError(t, f.Trim(t.Context(), f.config))
	require.Equal(t, []string{"asleep"}, f.indexed(f.Index))
}

func TestAHeldRecordGoesWithItsEvent(t *testing.T) {
	f := setUp(t)
	hold := func(key string) {
		stored, err := f.Bus.PublishEvent(t.Context(), bus.Event{Shop: "hoa", Source: "web", Body: []byte(key)})
		require.NoError(t, err)
		a := arrival(key)
		a.Input.EventSequence, a.Unwanted = stored.Sequence, phrase.Verbatim("an update")
		_, err = f.Ledger.Admit(t.Context(), a)
		require.NoError(t, err)
	}
	hold("goes")
	hold("its order comes")
	hold("its event stays")
	f.store("once", func(r *pb.Run) { r.State, r.Job, r.Input, r.Once = run.Held, nil, nil, &pb.Once{Written: true} })
	require.Empty(t, f.indexed(f.Index))
	_, err := f.Ledger.Admit(t.Context(), arrival("its order comes"))
	require.NoError(t, err)
	f.acknowledge(bus.Events, bus.Classifier, 3)

	require.NoError(t, f.Trim(t.Context(), f.config))
	require.EqualValues(t, 3, f.state(bus.Runs.Stream()).Msgs)
	expired, err := f.Index.ExpiredHeld(t.Context(), f.Bus.Now(), passSize)
	require.NoError(t, err)
	require.Empty(t, expired)
	effect, err := f.Ledger.Admit(t.Context(), arrival("goes"))
	require.NoError(t, err)
	require.Equal(t, run.Started, effect, "it is not listed as trimmed")
	require.EqualValues(t, 4, f.state(bus.Runs.Stream()).Msgs)
}

func TestAYoungRunStays(t *testing.T) {
	f := setUp(t)
	old := f.store("old", done)
	cutoff := f.Bus.Now()
	f.store("young", done)
	require.NoError(t, f.trimRuns(t.Context(), cutoff))
	require.Equal(t, []string{"young"}, f.indexed(f.Index))
	_, err := f.Ledger.Get(t.Context(), old.Id)
	require.ErrorIs(t, err, kv.ErrNotFound)
	require.ErrorIs(t, f.Ledger.Save(t.Context(), old), kv.ErrConflict, "a late writer cannot bring it back")
}

func TestARunThatChangedSinceItWasPickedStays(t *testing.T) {
	f := setUp(t)
	changed := f.store("changed", done)
	f.store("untouched", done)
	require.NoError(t, f.Index.CatchUp(t.Context()))
	picked, err := f.Index.Trimmable(t.Context(), batchSize)
	require.NoError(t, err)
	require.NoError(t, f.Ledger.Save(t.Context(), changed))

	require.NoError(t, f.removeAll(t.Context(), picked))
	_, err = f.Ledger.Get(t.Context(), changed.Id)
	require.NoError(t, err)
	require.Equal(t, []string{"changed"}, f.indexed(f.Index))
}

// acknowledge answers a stream's messages, all but the one with the sequence skipped.
func (f *fixture) acknowledge(stream, durable string, skipped uint64) (last func()) {
	consumer, err := f.Bus.JS.CreateConsumer(f.Context(), stream, jetstream.ConsumerConfig{Durable: durable})
	require.NoError(f, err)
	for sequence := range f.state(stream).Msgs {
		msg, err := consumer.Next(jetstream.FetchMaxWait(time.Minute))
		require.NoError(f, err)
		ack := func() { require.NoError(f, msg.DoubleAck(f.Context())) }
		if sequence+1 == skipped {
			last = ack
		} else {
			ack()
		}
	}
	return last
}

func TestEventsGoOnlyOnceOldAndClassified(t *testing.T) {
	f := setUp(t)
	var afterEight time.Time
	for i := 1; i <= 10; i++ {
		e := bus.Event{Shop: "hoa", Source: "web", Body: fmt.Append(nil, i)}
		stored, err := f.Bus.PublishEvent(t.Context(), e)
		require.NoError(t, err)
		e.ID, e.Sequence = stored.ID, stored.Sequence
		require.NoError(t, f.Bus.PublishVerdict(t.Context(), e, nil))
		if i == 8 {
			afterEight = f.Bus.Now()
		}
	}
	requireFirst := func(want int) {
		t.Helper()
		require.EqualValues(t, want, f.state(bus.Events).FirstSeq)
		require.EqualValues(t, want, f.state(bus.Verdicts).FirstSeq)
	}
	require.NoError(t, f.Trim(t.Context(), f.config))
	requireFirst(1) // no classifier has run

	classifyFourth := f.acknowledge(bus.Events, bus.Classifier, 4)
	require.NoError(t, f.Trim(t.Context(), f.config))
	requireFirst(4)

	classifyFourth()
	require.NoError(t, f.trimEvents(t.Context(), afterEight))
	requireFirst(9)
}

func TestDeadLetterEntriesGoOnlyOnceConsumed(t *testing.T) {
	f := setUp(t)
	for i := range 3 {
		require.NoError(t, f.Bus.PublishDeadLetter(t.Context(), &pb.DeadLetter{Run: fmt.Sprint(i), Shop: "hoa", Flow: "slip"}))
	}
	f.acknowledge(bus.DeadLetters, "watchdog", 3)
	require.NoError(t, f.Bus.TrimDeadLetters(t.Context(), f.Bus.Now().Add(-time.Hour)))
	require.EqualValues(t, 3, f.state(bus.DeadLetters).Msgs)
	require.NoError(t, f.Trim(t.Context(), f.config))
	require.EqualValues(t, 3, f.state(bus.DeadLetters).FirstSeq)
}
