// Package connectors holds every connector to one contract, on the built binary and the stand-ins of test/internal/outside.
//
// A test is a list of plays. Each has its own stand-in, destination and flow, and all run at once in one process.
package connectors

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/test/internal/outside"
	"github.com/motlan/motlan/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The waits of every destination. A slow call ends after the timeout, and is listed before `settle` is over.
const (
	timeout  = 3 * time.Second
	settle   = 1500 * time.Millisecond
	slowCall = timeout + settle/3
	listLag  = settle / 3
)

const installation = `
version: 1
nats: {ack_wait: 5s}
watchdog: {every: 1m}
shops:
  hoa-my:
    language: en
    sources: {web: {platform: token, secrets: ["${SECRET}"], event: .play}}
    flows: [%s]
    destinations: {witness: {type: http, url: %q, retry: {first: 100ms}}}
`

const playConfig = `
shops:
  hoa-my:
    destinations:
      %[1]s: {%[2]s, timeout: %[3]s, settle: %[4]s, rate: 1000/s, breaker: "off", retry: {attempts: 10, first: 100ms, max: 200ms}}
flows:
  %[1]s:
    on: {source: web, events: [%[1]s], updates: [%[1]s.cancelled]}
    key: .id
    version: .version
    cancel_when: .cancelled
    steps: [%[5]s]
`

// A stage is one installation, and the plays that will run on it.
type stage struct {
	*rig.Site
	t       *testing.T
	witness *outside.Server
	seen    map[string]string // a step's result, by play and key
	plays   []*play
	process *rig.Process

	mu       sync.Mutex
	runs     []rig.Run
	listedAt time.Time
}

// A play is one flow, which calls one stand-in.
type play struct {
	*testing.T
	service
	stage  *stage
	name   string
	config string
	script func(*play)
}

func newStage(t *testing.T) *stage {
	t.Parallel()
	s := &stage{Site: rig.New(t), t: t, witness: outside.NewServer(t), seen: map[string]string{}}
	s.witness.Read("GET /{play}/{key}", func(c outside.Call) outside.Reply {
		s.seen[c.PathValue("play")+"/"+c.PathValue("key")] = c.Query.Get("result")
		return outside.OK(outside.Object{})
	})
	return s
}

// add makes a play whose flow does these operations in turn, and then shows the witness the last one's result.
func (s *stage) add(name string, to service, script func(*play), operations ...operation) {
	name = strings.NewReplacer(" ", "-", "_", "-").Replace(name)
	var steps []string
	for i, o := range operations {
		steps = append(steps, fmt.Sprintf("{name: step%d, to: %s, %s}", i, name, o.step))
	}
	last := len(operations) - 1
	steps = append(steps, fmt.Sprintf(`{name: show, to: witness, method: GET, path: '/%s/\($key)', query: {result: '$steps.step%d | %s'}}`,
		name, last, operations[last].result))
	to.SetLag(listLag)
	config := fmt.Sprintf(playConfig, name, to.settings, timeout, settle, strings.Join(steps, ", "))
	s.plays = append(s.plays, &play{service: to, stage: s, name: name, config: config, script: script})
}

// run serves the plays' config over these layers, and runs each play as a subtest.
func (s *stage) run(layers ...string) {
	var names []string
	for _, p := range s.plays {
		names, layers = append(names, p.name), append(layers, p.config)
	}
	s.Configure(append(layers, fmt.Sprintf(installation, strings.Join(names, ", "), s.witness.URL))...)
	s.process = s.Serve()
	var all sync.WaitGroup
	for _, p := range s.plays {
		all.Go(func() { s.t.Run(p.name, func(t *testing.T) { p.T = t; p.script(p) }) })
	}
	all.Wait()
}

// list returns a recent list of all runs. The plays share it, since each asking alone would keep a core busy.
func (s *stage) list() []rig.Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.listedAt) > 200*time.Millisecond {
		var page struct{ Runs []rig.Run }
		if json.Unmarshal([]byte(s.Call(http.MethodGet, "/runs?limit=200", "").Body), &page) == nil {
			s.runs = page.Runs
		}
		s.listedAt = time.Now()
	}
	return s.runs
}

// send delivers an order with this id: anOrder, with the fields of each JSON object laid over it.
func (p *play) send(id string, changes ...string) {
	p.Helper()
	event := p.name
	if slices.Contains(changes, cancellation) {
		event += ".cancelled"
	}
	order := map[string]json.RawMessage{"id": json.RawMessage(id), "play": json.RawMessage(`"` + event + `"`)}
	for _, fields := range append([]string{anOrder}, changes...) {
		require.NoError(p, json.Unmarshal([]byte(fields), &order))
	}
	body, err := json.Marshal(order)
	require.NoError(p, err)
	header := http.Header{"Authorization": {"Bearer " + rig.Secret}, "Content-Type": {"application/json"}}
	var status int
	var reply string
	p.await("an answer other than 503, after which a platform sends again", func() bool {
		status, reply, err = rig.Fetch(p.Context(), http.MethodPost, "http://"+p.stage.process.Hooks+"/hooks/hoa-my/web", header, string(body))
		return status != http.StatusServiceUnavailable
	})
	require.NoError(p, err)
	require.Equal(p, http.StatusOK, status, reply)
}

func (p *play) await(what string, holds func() bool) {
	p.Helper()
	rig.Await(p, p.stage.Timeout, what, holds)
}

// awaitRun waits until an order's run is in one of these states, and the stand-in has no call left to finish.
func (p *play) awaitRun(id string, states ...string) (run rig.Run) {
	p.Helper()
	defer func() {
		if p.Failed() {
			p.Logf("the run: %+v", run)
		}
	}()
	p.await(fmt.Sprint("order ", id, " to be one of ", states), func() bool {
		runs := p.stage.list()
		if i := slices.IndexFunc(runs, func(r rig.Run) bool { return r.Flow == p.name && r.Key == id }); i >= 0 {
			run = runs[i]
		}
		return (slices.Contains(states, run.State) || slices.Contains(states, run.Needs)) && !p.Working()
	})
	return run
}

// requireDone waits for the run's end, and returns what the witness saw of its result.
func (p *play) requireDone(id string) (result string) {
	p.Helper()
	run := p.awaitRun(id, "done", "dead")
	require.Equal(p, "done", run.State, "%s: %s", run.Class, run.Reason)
	require.Zero(p, p.FaultsLeft(), "faults that no call met")
	p.stage.witness.Do(func() { result = p.stage.seen[p.name+"/"+id] })
	return result
}

// requireDead waits for the run's end, which must be a dead letter of this class.
func (p *play) requireDead(id, class string) rig.Run {
	p.Helper()
	run := p.awaitRun(id, "done", "dead")
	require.Equal(p, []string{"dead", class}, []string{run.State, run.Class}, run.Reason)
	require.Zero(p, p.FaultsLeft(), "faults that no call met")
	return run
}

// replay restarts a dead letter, which must then finish.
func (p *play) replay(run rig.Run) {
	p.Helper()
	answer := p.stage.Call(http.MethodPost, "/runs/"+run.ID+"/replay", "{}")
	require.Equal(p, 2, answer.Status/100, answer.Body)
	p.awaitRun(run.Key, "done")
}
