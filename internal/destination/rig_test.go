package destination

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/configtest"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
)

const (
	stepKey  = "0b1c2d3e-0000-8000-8000-000000000001"
	patience = time.Minute
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A fixture is one step and its destination, as the config loader gives them.
type fixture struct {
	config *config.Config
	to     *config.Destination
	step   *config.Step
}

// load takes the insides of two YAML mappings.
func load(t testing.TB, destination, step string) fixture {
	t.Helper()
	c := configtest.Load(t, fmt.Sprintf(`
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [a-secret-for-the-source]}}
    destinations: {there: {%s}}
    flows: [flow]
flows:
  flow: {on: {source: web}, key: .id, steps: [{name: step, to: there, %s}]}
`, destination, step))
	return fixture{c, c.Shops["shop"].Destinations["there"], c.Flows["flow"].Steps[0]}
}

func scopeOf(record any) expr.Scope { return expr.Scope{Record: record, StepKey: stepKey} }

func decode(t testing.TB, text string) any {
	t.Helper()
	value, err := expr.Decode([]byte(text))
	require.NoError(t, err)
	return value
}

func (f fixture) prepare(t testing.TB, record string) *Request {
	t.Helper()
	r, err := Prepare(f.to, f.step, scopeOf(decode(t, record)))
	require.NoError(t, err)
	return r
}

func newClient(t testing.TB) *Client {
	c := NewClient(nil, time.Now)
	t.Cleanup(c.Close)
	return c
}

func within(t testing.TB, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

func send(t testing.TB, r *Request) run.Reply {
	return newClient(t).Send(within(t, patience), r, Credential{})
}

// A server notes each request that reaches it.
type server struct {
	*httptest.Server
	mu   sync.Mutex
	seen []received
}

type received struct {
	*http.Request
	body string
}

func serve(t testing.TB, handle http.HandlerFunc) *server {
	s := unstarted(t, handle)
	s.Start()
	return s
}

func unstarted(t testing.TB, handle http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.seen = append(s.seen, received{r, string(body)})
		s.mu.Unlock()
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) requests() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func (s *server) only(t testing.TB) received {
	t.Helper()
	require.Len(t, s.requests(), 1)
	return s.requests()[0]
}

// as is the config of a destination at this server.
func (s *server) as(kind string, more ...string) string {
	return strings.Join(append([]string{"type: " + kind, fmt.Sprintf("url: %q", s.URL)}, more...), ", ")
}

// answering takes its headers as "Name: value".
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func resetting(w http.ResponseWriter, _ *http.Request) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
}

func closing(w http.ResponseWriter, _ *http.Request) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.Close()
}

// refusedAddress is a port of ours that nobody listens on. The connection that owns it keeps it from other tests.
func refusedAddress(t testing.TB) string {
	conn, err := net.Dial("tcp", serve(t, nil).Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().String()
}
