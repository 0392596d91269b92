package watchdog

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const deadline = time.Minute

// Tests change this by replacing parts of it.
const baseConfig = `
version: 1
nats: {ack_wait: 200ms}
server: {console_url: "https://motlan.example.vn"}
channels:
  it: {type: webhook, url: "IT_URL"}
watchdog: {every: 50ms, notify: [it]}
shops:
  hoa:
    name: Hoa Mỹ
    timezone: ZONE
    language: en
    owner: Lan
    notify: [staff]
    alerts: {dead_letters: 1000, error_rate: 100%}
    sources: {web: {platform: token, secrets: [source-secret], silence: off}}
    destinations:
      staff: {type: webhook, url: "STAFF_URL"}
      kho: {type: http, url: "http://127.0.0.1:1", max_wait: 24h}
      spare: {type: http, url: "http://127.0.0.1:1"}
    flows: [slip, other]
flows:
  slip:
    on: {source: web}
    key: .id
    steps: [{name: write, to: kho, path: /slips}]
  other:
    on: {source: web}
    key: .id
    steps: [{name: note, to: kho, path: /notes}]
`

const record = `{"id":1,"customer":{"name":"Trần Thị Bích","phone":"0901234567","email":"bich@example.vn"},` +
	`"staff":"minh@example.vn"}`

var (
	kho      = bus.Lane{Shop: "hoa", Destination: "kho"}
	personal = []string{"Bích", "0901234567", "bich@example.vn", "minh@example.vn"}
)

// zoneAtNoon keeps the tests away from the shop's midnight, and from the hour of its digest.
var zoneAtNoon = fmt.Sprintf("Etc/GMT%+d", time.Now().UTC().Hour()-12)

type fixture struct {
	testing.TB
	Options
	it, staff *channel
	logs      logBuffer
}

// setUp starts NATS and the index, but no watchdog. edits are pairs of old and new text of baseConfig.
func setUp(tb testing.TB, edits ...string) *fixture {
	f := &fixture{TB: tb, it: newChannel(tb), staff: newChannel(tb)}
	c := f.load(edits...)
	f.Config, f.Options.Log = config.NewLive(c), zerolog.New(&f.logs)
	f.connect(bustest.Open(tb, c))
	return f
}

func (f *fixture) load(edits ...string) *config.Config {
	text := strings.NewReplacer(edits...).Replace(baseConfig)
	text = strings.NewReplacer("IT_URL", f.it.URL, "STAFF_URL", f.staff.URL, "ZONE", zoneAtNoon).Replace(text)
	return configtest.Load(f.TB, text)
}

func (f *fixture) connect(b *bus.Bus) {
	require.NoError(f, b.MarkNewLedgerAnnounced(f.Context())) // the tests count their own notices
	runs, err := ledger.Open(f.Context(), b, f.Config)
	require.NoError(f, err)
	x, err := index.Open(f.TempDir())
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, x.Close()) })
	f.Stores, err = monitor.Open(f.Context(), b, runs, x, f.Options.Log)
	require.NoError(f, err)
	tokens, err := b.Store(f.Context(), bus.Tokens)
	require.NoError(f, err)
	f.Caller = drivers.NewClient(tokens, b.Now)
	f.Cleanup(f.Caller.Close)
	f.background(func(ctx context.Context) error { return f.Index.Follow(ctx, b, zerolog.Nop()) })
}

func (f *fixture) background(job func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	done := make(chan error)
	go func() { done <- job(ctx) }()
	stop = sync.OnceFunc(func() { cancel(); require.NoError(f, <-done) })
	f.Cleanup(stop)
	return stop
}

func (f *fixture) start() (stop func()) {
	return f.background(func(ctx context.Context) error { return Run(ctx, f.Options) })
}

// idle returns a watchdog that acts only when called.
func (f *fixture) idle() *watchdog {
	w, err := open(f.Context(), f.Options)
	require.NoError(f, err)
	return w
}

func (f *fixture) eventually(what string, holds func() bool) {
	f.Helper()
	for end := time.Now().Add(deadline); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			f.Fatalf("never: %s\n%s", what, f.logs.String())
		}
	}
}

func (f *fixture) newRun(shop, flowName string, key int, at time.Time) *pb.Run {
	of, _ := flow.Find(f.Config.Get(), shop, flowName)
	r, _ := run.Open(run.Arrival{
		Shop: shop, Flow: flowName, Plan: of.Plan(), Key: run.Key{Kind: run.PlainKey, Text: fmt.Sprint(key)},
		Label: fmt.Sprint("#", key), Input: &pb.Input{Record: record, EventSequence: 1},
	}, at)
	return r
}

// labelOf returns the label that the classifier gives a run's record.
func (f *fixture) labelOf(r *pb.Run) string {
	of, _ := flow.Of(f.Config.Get(), r)
	return of.ShownLabel(flow.Stored(record), expr.Scope{}, run.Key{Kind: run.PlainKey, Text: r.Key})
}

// store saves a new run of the slip flow after edit, and publishes nothing.
func (f *fixture) store(key int, edit func(*pb.Run)) *pb.Run {
	r := f.newRun("hoa", "slip", key, f.Bus.Now())
	if edit != nil {
		edit(r)
	}
	require.NoError(f, f.Ledger.Save(f.Context(), &ledger.Entry{Run: r}))
	return r
}

// admit is store, and then publishes the run's job or dead letter.
func (f *fixture) admit(key int, edit func(*pb.Run)) *pb.Run {
	r := f.store(key, edit)
	require.NoError(f, f.Ledger.Publish(f.Context(), r))
	return r
}

func killed(class pb.Class, reason string) func(*pb.Run) {
	return func(r *pb.Run) { run.Kill(r, class, phrase.Verbatim(reason), r.CreatedAt.AsTime()) }
}

func (f *fixture) get(r *pb.Run) *pb.Run {
	e, err := f.Ledger.Get(f.Context(), r.Id)
	require.NoError(f, err)
	return e.Run
}

func (f *fixture) change(r *pb.Run, edit func(*pb.Run) error) {
	_, err := f.Ledger.Change(f.Context(), r.Id, edit)
	require.NoError(f, err)
}

func (f *fixture) awaitDeath(r *pb.Run) *pb.Death {
	f.Helper()
	f.eventually("dead and told", func() bool { return f.get(r).Death.GetTold() })
	return f.get(r).Death
}

func (f *fixture) stored(stream string) int {
	s, err := f.Bus.JS.Stream(f.Context(), stream)
	require.NoError(f, err)
	return int(s.CachedInfo().State.Msgs)
}

// await waits for a channel's nth message of a kind.
func (f *fixture) await(c *channel, kind string, n int) message {
	f.Helper()
	f.eventually(fmt.Sprintf("message %d of kind %s", n, kind), func() bool { return len(c.of(kind)) >= n })
	return c.of(kind)[n-1]
}

type message struct{ Kind, State, Shop, Message, Link string }

// A channel is a webhook that keeps what it accepts.
type channel struct {
	*httptest.Server
	status, calls atomic.Int32 // status, if set, refuses

	mu       sync.Mutex
	messages []message
}

func newChannel(tb testing.TB) *channel {
	c := &channel{}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer c.calls.Add(1)
		if status := c.status.Load(); status != 0 {
			w.WriteHeader(int(status))
			return
		}
		var m message
		_ = json.NewDecoder(r.Body).Decode(&m) // a heartbeat has no body
		c.mu.Lock()
		defer c.mu.Unlock()
		c.messages = append(c.messages, m)
	}))
	tb.Cleanup(c.Close)
	return c
}

func (c *channel) of(kind string) []message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.messages), func(m message) bool { return m.Kind != kind })
}

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
