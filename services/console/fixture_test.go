package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/api"
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/intake"
	"github.com/motlan/motlan/internal/monitor"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/bus"
	"github.com/motlan/motlan/internal/store/bus/bustest"
	"github.com/motlan/motlan/internal/store/index"
	"github.com/motlan/motlan/internal/store/ledger"
	pb "github.com/motlan/motlan/proto/motlan/v1"
	"github.com/motlan/motlan/services/console"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const settings = `
version: 1
server: {max_body: 64KiB}
templates:
  base:
    owner: Lan
    sources:
      web: {platform: token, secrets: [hook-secret], event: '.type // "created"', records: ".orders // [.] | .[]"}
    destinations: {kho: {type: http, url: "http://127.0.0.1:1", cost: 200, budget: {calls: 50}}}
    flows: [slip]
shops:
  hoa: {extends: base}
  mai: {extends: base}
flows:
  slip:
    on: {source: web, events: [created], updates: [updated]}
    when: .draft != true
    key: .id
    label: .name
    rules: [{check: .quantity != 0, message: nothing ordered}]
    steps:
      - {name: write, to: kho, path: /slips, body: .}
      - {name: tell, to: kho, path: /notes, body: ., lookup: {path: '/notes?ref=\($step_key)', found: .notes}}
`

// A fixture is a console on a real server. The test plays the classifier and the writer.
type fixture struct {
	testing.TB
	api.Client
	console.Options
	reload func(force bool) error
	// verdicts has deliver store one, for an event of one record.
	verdicts bool
}

func setUp(tb testing.TB, edits ...string) *fixture {
	c := configtest.Load(tb, strings.NewReplacer(edits...).Replace(settings))
	f := &fixture{TB: tb}
	o := console.Options{Config: config.NewLive(c), AdminToken: "admin-secret", Log: zerolog.Nop()}
	o.Reload = func(_ context.Context, force bool) ([]string, error) { return nil, f.reload(force) }
	b := bustest.Open(tb, c)
	runs, err := ledger.Open(tb.Context(), b, o.Config)
	require.NoError(tb, err)
	runs.Recall = (&intake.Recaller{Config: o.Config, Bus: b}).Recall
	x, err := index.Open(c.Server.DataDir)
	require.NoError(tb, err)
	o.Stores, err = monitor.Open(tb.Context(), b, runs, x, o.Log)
	require.NoError(tb, err)
	o.Listener, err = net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	f.Options, f.Client = o, api.Client{Address: o.Listener.Addr().String(), Token: o.AdminToken, User: "Thuỷ"}

	var tasks sync.WaitGroup
	var followed, served error
	tasks.Go(func() { followed = o.Index.Follow(tb.Context(), o.Bus, o.Log) })
	tasks.Go(func() { served = console.Run(tb.Context(), o) })
	tb.Cleanup(func() {
		http.DefaultClient.CloseIdleConnections()
		tasks.Wait()
		require.NoError(tb, followed)
		require.NoError(tb, served)
		require.NoError(tb, o.Index.Close())
	})
	return f
}

// edit puts a changed config in force.
func (f *fixture) edit(edits ...string) {
	f.Config.Set(configtest.Load(f.TB, strings.NewReplacer(edits...).Replace(settings)))
}

// publish stores an event, which stays unclassified.
func (f *fixture) publish(shop, body string) bus.Event {
	stored, err := f.Bus.PublishEvent(f.Context(), bus.Event{Shop: shop, Source: "web", Type: "created", Body: []byte(body)})
	require.NoError(f, err)
	event, err := f.Bus.Event(f.Context(), stored.Sequence)
	require.NoError(f, err)
	return event
}

// deliver stores and classifies an event, and returns the id of the first run that it concerns.
func (f *fixture) deliver(shop, body string) (id string) {
	event, c := f.publish(shop, body), f.Config.Get()
	for i, entry := range intake.RouteOf(c, f.Bus, event).Plan().Entries {
		finding, err := intake.Admit(f.Context(), f.Ledger, entry)
		require.NoError(f, err)
		if finding.Effect != run.Started && f.verdicts {
			require.NoError(f, f.Bus.PublishVerdict(f.Context(), event, []*pb.Finding{finding}))
		}
		if i == 0 {
			id = entry.RunID()
		}
	}
	return id
}

func (f *fixture) order(key int) string {
	return f.deliver("hoa", fmt.Sprintf(`{"id": %d, "name": "#DH%[1]d"}`, key))
}

// answer plays one attempt at the run's next step.
func (f *fixture) answer(id string, reply run.Reply) string {
	_, err := f.Ledger.Change(f.Context(), id, func(r *pb.Run) error {
		of, _ := flow.Of(f.Config.Get(), r)
		work, intent := of.Evaluator().Work(r, time.Now()), &pb.Intent{Claim: "claim"}
		run.Claim(r, intent)
		run.Current(r).Pending = work.Sent()
		run.Record(r, of.Plan(), of.Policy(work.Call), run.AttemptEnd{Reply: reply, Unit: work.Unit, Intent: intent}, time.Now())
		return nil
	})
	require.NoError(f, err)
	return id
}

var (
	written = run.Reply{Outcome: run.OK, Status: 201}
	refused = run.Reply{Outcome: run.Failed, Status: 422, Reason: phrase.Verbatim("no such product")}
	lost    = run.Reply{Outcome: run.Unknown, Reason: phrase.Verbatim("timed out")}
	busy    = run.Reply{Outcome: run.Retry, Status: 503, Reason: phrase.Verbatim("busy")}
)

func (f *fixture) stored(id string) *pb.Run {
	e, err := f.Ledger.Get(f.Context(), id)
	require.NoError(f, err)
	return e.Run
}

func (f *fixture) show(id string) api.RunDetail {
	r, err := f.Run(f.Context(), id)
	require.NoError(f, err)
	return r
}

// fresh repeats a call while a slow machine keeps the index behind.
func fresh[Answer any](f *fixture, call func() (Answer, error), stale func(Answer) bool) Answer {
	for deadline := time.Now().Add(time.Minute); ; {
		answer, err := call()
		require.NoError(f, err)
		if !stale(answer) {
			return answer
		}
		require.True(f, time.Now().Before(deadline), "the index never caught up")
	}
}

func (f *fixture) list(q api.RunQuery) api.RunList {
	return fresh(f, func() (api.RunList, error) { return f.Runs(f.Context(), q) }, func(l api.RunList) bool { return l.Stale })
}

func (f *fixture) status() api.Status {
	return fresh(f, func() (api.Status, error) { return f.Status(f.Context()) }, func(s api.Status) bool { return s.Stale })
}

func (f *fixture) keys(q api.RunQuery) (keys []string) {
	for _, r := range f.list(q).Runs {
		keys = append(keys, r.Key)
	}
	return keys
}

func (f *fixture) replayWith(id, record string) (api.RunDetail, error) {
	return f.Replay(f.Context(), id, api.Replay{Record: json.RawMessage(record)})
}

// curl calls the console as `curl -d` does.
func (f *fixture) curl(method, path, token, body string) (int, string) {
	request, err := http.NewRequestWithContext(f.Context(), method, "http://"+f.Address+path, strings.NewReader(body))
	require.NoError(f, err)
	request.Header.Set("Authorization", token)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	require.NoError(f, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(f, err)
	return response.StatusCode, string(answer)
}

func (f *fixture) trimEvents() {
	stream, err := f.Bus.JS.Stream(f.Context(), bus.Events)
	require.NoError(f, err)
	require.NoError(f, stream.Purge(f.Context()))
}

func requireRefusal(tb testing.TB, err error, status int, text string) {
	tb.Helper()
	var refusal *api.Error
	require.ErrorAs(tb, err, &refusal)
	require.Equal(tb, status, refusal.Status, refusal.Detail)
	require.Contains(tb, refusal.Detail, text)
}
