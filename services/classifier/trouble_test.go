package classifier

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/datadir"
)

func TestPullingStopsWhileTheLedgerIsDown(t *testing.T) {
	t.Parallel()
	s := open(t, "nats: {ack_wait: 3s}")
	const orders = 3 * maxEvents
	for id := range orders {
		s.create(fmt.Sprintf(`{"id":%d}`, id))
	}
	var failures atomic.Int32
	var up atomic.Bool
	s.beforeSwap = func(context.Context, string) error {
		if up.Load() {
			return nil
		}
		failures.Add(1)
		return nats.ErrTimeout
	}
	s.start()
	pastAckWait := int32(maxEvents * 4 * time.Second / retryTime)
	require.Eventually(t, func() bool { return failures.Load() > pastAckWait }, long, tick)
	require.Equal(t, 2*maxEvents, s.delivered())

	up.Store(true)
	s.settle()
	require.Equal(t, orders, s.delivered(), "work in hand outlives the ack wait")
	require.Equal(t, []int{orders, 0}, []int{s.count(bus.Jobs), s.count(bus.DeadLetters)})
}

func TestARecordIsProgressThoughNoBatchHasEnded(t *testing.T) {
	t.Parallel()
	s := open(t, "")
	for batch := range maxEvents {
		s.publish("script", "", fmt.Sprintf(`{"rows":[{"id":"a%d"},{"id":"b%[1]d"}]}`, batch))
	}
	admitted := make(chan struct{})
	s.beforeSwap = func(context.Context, string) error { <-admitted; return nil }
	s.start()
	defer close(admitted)
	require.Eventually(t, func() bool { return s.delivered() == maxEvents }, long, tick)
	s.health.Progress(bus.Classifier, 0) // as if its time had passed
	require.False(t, s.health.Healthy(t.Context()))

	admitted <- struct{}{}
	require.Eventually(t, func() bool { return s.health.Healthy(t.Context()) }, long, tick)
}

func TestAFullLedgerKillsNothing(t *testing.T) {
	s := open(t, "")
	resize := func(bytes int64) {
		settings := s.stream(bus.Runs.Stream()).CachedInfo().Config
		settings.MaxBytes = bytes
		_, err := s.bus.JS.UpdateStream(t.Context(), settings)
		require.NoError(t, err)
	}
	resize(1)
	var tries atomic.Int32
	s.beforeSwap = func(context.Context, string) error { tries.Add(1); return nil }
	s.start()
	s.create(`{"id":1}`)
	require.Eventually(t, func() bool { return tries.Load() > maxFailures+1 }, long, tick)
	resize(-1)
	s.settle()
	require.Equal(t, []int{1, 0}, []int{s.count(bus.Jobs), s.count(bus.DeadLetters)})
}

func TestARecordThatTheLedgerWillNotTakeIsADeadLetter(t *testing.T) {
	s := open(t, "")
	store, err := s.bus.Store(t.Context(), bus.Runs)
	require.NoError(t, err)
	_, err = store.Swap(t.Context(), run.LedgerKey(runID("row", "0")), []byte("garbage"), 0)
	require.NoError(t, err)
	s.start()
	event := s.publish("script", "", rows(2))
	s.settle()
	r := s.deadLetter("row", event)
	require.Contains(t, r.Death.Reason, "damaged")
	require.Equal(t, `{"id":0}`, r.Input.Record)
	require.Equal(t, run.New, s.run("row", "1").State)
}

func TestOnlyTheEventThatKeepsCrashingTheClassifierIsADeadLetter(t *testing.T) {
	s := open(t, "")
	killer := s.create(`{"id":1}`)
	s.create(`{"id":2}`)
	for range normalDeliveries + maxCrashes { // what each dying process leaves behind
		first, second := s.steal(), s.steal()
		if first.Count > normalDeliveries {
			require.NoError(t, s.bus.OpenTrial(t.Context(), bus.Event{Sequence: killer.Sequence}))
		}
		require.NoError(t, first.NakWithDelay(0))
		require.NoError(t, second.NakWithDelay(0))
	}
	s.start()
	s.settle()
	require.Equal(t, run.ClassExhausted, s.deadLetter("slip", killer).Death.Class)
	require.Equal(t, run.New, s.run("slip", "2").State)
	require.Equal(t, maxCrashes, s.count(bus.Trials), "the bystander's trial is closed")
}

func TestAnUnknownSourceWaitsForTheReload(t *testing.T) {
	s := open(t, "nats: {ack_wait: 5s}")
	s.start()
	s.publish("fresh", "orders/create", `{"id":1}`)
	require.Eventually(t, func() bool { return s.delivered() > 1 }, long, tick)
	s.live.Set(configtest.Load(t, strings.ReplaceAll(shopA, "web", "fresh")))
	s.settle()
	require.Equal(t, []int{1, 0}, []int{s.count(bus.Jobs), s.count(bus.DeadLetters)})
}

func TestASourceThatStaysUnknownIsADeadLetter(t *testing.T) {
	s := open(t, "nats: {ack_wait: 200ms}")
	s.start()
	event := s.publish("gone", "orders/create", `{"id":1}`)
	s.settle()
	r := s.deadLetter(intake.NoFlow, event)
	require.Equal(t, []any{run.ClassConfig, `{"id":1}`}, []any{r.Death.Class, r.Input.Record})
	require.Equal(t, 1, s.count(bus.DeadLetters))
}

func TestStoppingFinishesTheEventsInProgress(t *testing.T) {
	s := open(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	s.beforeSwap = func(context.Context, string) error { cancel(); return nil }
	s.create(`{"id":1}`)
	require.NoError(t, Run(ctx, Options{Config: s.live, Bus: s.bus, Ledger: s.ledger}))
	s.settle()
	require.Equal(t, 1, s.count(bus.Jobs))
}

func TestItSurvivesARestartOfNATS(t *testing.T) {
	t.Parallel()
	host := configtest.Load(t, shopA)
	server := bustest.Open(t, host)
	host.NATS.Listen = server.EmbeddedAddress()
	token, err := datadir.Token(host.Server.DataDir, datadir.NATSToken)
	require.NoError(t, err)
	connect := func(c *config.Config) *bus.Bus {
		b, err := bus.Open(t.Context(), c, zerolog.Nop())
		require.NoError(t, err)
		t.Cleanup(b.Close)
		return b
	}
	c := configtest.Load(t, shopA+"nats: {ack_wait: 1s, url: 'nats://"+token+"@"+host.NATS.Listen+"'}")
	s := openOn(t, connect(c), c)
	var once sync.Once
	down := make(chan struct{})
	s.beforeSwap = func(context.Context, string) error {
		once.Do(func() { server.Close(); close(down) })
		return nil
	}
	s.create(`{"id":1}`)
	s.start()
	<-down
	connect(host)
	require.Eventually(t, func() bool { return s.bus.Conn.Stats().Reconnects > 0 && s.bus.Conn.IsConnected() }, long, tick)
	s.create(`{"id":2}`)
	s.settle()
	require.Equal(t, []int{2, 0}, []int{s.count(bus.Runs.Stream()), s.count(bus.DeadLetters)})
}

func TestALostConsumerIsMadeAgain(t *testing.T) {
	s := open(t, "")
	s.start()
	s.create(`{"id":1}`)
	s.settle()
	require.NoError(t, s.bus.JS.DeleteConsumer(t.Context(), bus.Events, bus.Classifier))
	s.create(`{"id":2}`)
	s.settle()
	require.Equal(t, 2, s.count(bus.Runs.Stream()))
}
