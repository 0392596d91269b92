package classifier

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/monitor/health"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/kv"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	long = time.Minute
	tick = 10 * time.Millisecond
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const shopA = `
version: 1
shops:
  a:
    sources:
      web: {platform: haravan, secrets: [the-secret]}
      till: {platform: kiotviet, secrets: [the-secret]}
      script: {platform: token, secrets: [the-secret], records: ".rows[]"}
      idle: {platform: token, secrets: [the-secret]}
      ghn: {platform: token, secrets: [the-secret], event: .kind, records: ".parcels[]"}
      pos: {platform: kiotviet, secrets: [another-secret]}
      desk: {platform: token, secrets: [the-secret]}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1"}}
    flows: [slip, sale, row, ship]
flows:
  slip:
    on: {source: web, events: [orders/create], updates: [orders/updated]}
    when: .test != true
    key: .id
    cancel_when: .cancelled
    watch: .total
    rules: [{check: .total != 0, message: no total}]
    steps: [{name: write, to: kho, path: /slips}]
  sale:
    on: {source: till, events: [order.update]}
    key: .Id
    steps: [{name: write, to: kho, path: /sales}]
  row:
    on: {source: script}
    key: .id
    steps: [{name: write, to: kho, path: /rows}]
  ship:
    on: {source: desk}
    key: .id
    steps:
      - {name: picked, wait: {source: ghn, events: [status], when: .status == "picked", key: .order}}
      - {name: delivered, wait: {source: ghn, events: [status], when: .status == "delivered", key: .order}}
      - {name: removed, wait: {source: pos, events: [product.delete], key: ".RemoveId[0]"}}
      - {name: week, wait: 7d}
`

// A site is a real server with a ledger whose writes a test can get in the way of.
type site struct {
	t      *testing.T
	bus    *bus.Bus
	live   *config.Live
	ledger *ledger.Ledger
	health health.Tracker
	// beforeSwap is set before any classifier starts.
	beforeSwap func(ctx context.Context, key string) error
}

type hookedStore struct {
	kv.Store
	site *site
}

func (h hookedStore) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	if h.site.beforeSwap != nil {
		if err := h.site.beforeSwap(ctx, key); err != nil {
			return 0, err
		}
	}
	return h.Store.Swap(ctx, key, value, revision)
}

func open(t *testing.T, settings string) *site {
	t.Helper()
	c := configtest.Load(t, shopA+settings)
	return openOn(t, bustest.Open(t, c), c)
}

func openOn(t *testing.T, b *bus.Bus, c *config.Config) *site {
	t.Helper()
	s := &site{t: t, bus: b, live: config.NewLive(c)}
	store, err := s.bus.Store(t.Context(), bus.Runs)
	require.NoError(t, err)
	s.ledger = ledger.New(hookedStore{store, s}, s.bus, s.live)
	return s
}

// start runs one more copy of the service.
func (s *site) start() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	done := make(chan error)
	options := Options{Config: s.live, Bus: s.bus, Ledger: s.ledger, Health: &s.health, Log: zerolog.Nop()}
	go func() { done <- Run(ctx, options) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(s.t, <-done)
	})
	s.t.Cleanup(stop)
	return stop
}

func (s *site) publish(source, eventType, body string) bus.Stored {
	event := bus.Event{Shop: "a", Source: source, Type: eventType, Body: []byte(body)}
	stored, err := s.bus.PublishEvent(s.t.Context(), event)
	require.NoError(s.t, err)
	return stored
}

func (s *site) create(body string) bus.Stored { return s.publish("web", "orders/create", body) }

func (s *site) update(body string) bus.Stored { return s.publish("web", "orders/updated", body) }

func rows(n int) string {
	items := make([]string, n)
	for id := range items {
		items[id] = fmt.Sprintf(`{"id":%d}`, id)
	}
	return `{"rows":[` + strings.Join(items, ",") + `]}`
}

// settle waits until every event is classified.
func (s *site) settle() {
	s.t.Helper()
	last := s.stream(bus.Events).CachedInfo().State.LastSeq
	require.Eventually(s.t, func() bool {
		floor, _ := s.bus.Classified(s.t.Context())
		return floor == last
	}, long, tick)
}

func (s *site) stream(name string) jetstream.Stream {
	stream, err := s.bus.JS.Stream(s.t.Context(), name)
	require.NoError(s.t, err)
	return stream
}

func (s *site) count(stream string) int { return int(s.stream(stream).CachedInfo().State.Msgs) }

// delivered counts deliveries, repeated ones included.
func (s *site) delivered() int {
	consumer, err := s.bus.JS.Consumer(s.t.Context(), bus.Events, bus.Classifier)
	if err != nil {
		return 0
	}
	return int(consumer.CachedInfo().Delivered.Consumer)
}

func runID(flow, key string) string { return run.ID("a", flow, run.Key{Kind: run.PlainKey, Text: key}) }

func (s *site) run(flow, key string) *pb.Run { return s.get(runID(flow, key)) }

func (s *site) requireNoRun(flow, key string) {
	s.t.Helper()
	_, err := s.ledger.Get(s.t.Context(), runID(flow, key))
	require.ErrorIs(s.t, err, kv.ErrNotFound)
}

// deadLetter is the run that stands under an event's id.
func (s *site) deadLetter(flow string, event bus.Stored) *pb.Run {
	s.t.Helper()
	r := s.get(run.ID("a", flow, run.Key{Kind: run.EventKey, Text: event.ID}))
	require.Equal(s.t, run.Dead, r.State)
	return r
}

func (s *site) get(id string) *pb.Run {
	s.t.Helper()
	entry, err := s.ledger.Get(s.t.Context(), id)
	require.NoError(s.t, err)
	return entry.Run
}

// findings gives those of an event's newest verdict as "effect: reason".
func (s *site) findings(event bus.Stored) (texts []string) {
	stream := s.stream(bus.Verdicts)
	for sequence := stream.CachedInfo().State.LastSeq; sequence > 0 && texts == nil; sequence-- {
		msg, err := stream.GetMsg(s.t.Context(), sequence)
		require.NoError(s.t, err)
		var verdict pb.Verdict
		require.NoError(s.t, kv.Unmarshal(msg.Data, &verdict))
		for _, f := range verdict.Findings {
			if verdict.EventSequence == event.Sequence {
				texts = append(texts, strings.TrimSuffix(f.Effect.Name()+": "+f.Reason, ": "))
			}
		}
	}
	return texts
}

// steal takes the next event as another copy would, and leaves it unanswered.
func (s *site) steal() (stolen bus.Delivery) {
	feed, err := s.bus.Feed(s.t.Context())
	require.NoError(s.t, err)
	for stolen.Receipt == nil {
		require.NoError(s.t, feed.Pull(s.t.Context(), 1, func(d bus.Delivery) { stolen = d }))
	}
	return stolen
}
