// Package drivertest has what the tests of drivers share: configs written inline, and a server that records calls.
package drivertest

import (
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/platform"
)

// Values that tests share. Kho is the inside of a destination's mapping.
const (
	Kho      = "type: http, url: https://kho.example/api"
	Page     = "<html><body>Sign in</body></html>"
	StepKey  = "0b1c2d3e-0000-8000-8000-000000000001"
	Patience = time.Minute
)

// A Fixture is one step and its destination, as the config loader gives them.
type Fixture struct {
	Config *config.Config
	To     *config.Destination
	Step   *config.Step
}

// Load takes the insides of two YAML mappings. It cannot use configtest, which imports every driver.
func Load(t testing.TB, to, step string, drivers ...config.Driver) Fixture {
	t.Helper()
	path := filepath.Join(t.TempDir(), "motlan.yaml")
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, `
version: 1
shops:
  shop:
    sources: {web: {platform: token, secrets: [a-secret-for-the-source]}}
    destinations: {there: {%s}}
    flows: [flow]
flows:
  flow: {on: {source: web}, key: .id, steps: [{name: step, to: there, %s}]}
`, to, step), 0o600))
	c, err := config.Load(path, config.Catalog{Drivers: drivers, Platforms: platform.ForConfig()})
	require.NoError(t, err)
	return Fixture{c, c.Shops["shop"].Destinations["there"], c.Flows["flow"].Steps[0]}
}

// ScopeOf is the scope of a step over record.
func ScopeOf(record any) expr.Scope { return expr.Scope{Record: record, StepKey: StepKey} }

// Decode reads JSON.
func Decode(t testing.TB, text string) any {
	t.Helper()
	value, err := expr.Decode([]byte(text))
	require.NoError(t, err)
	return value
}

// Prepare renders the step for a record in JSON.
func (f Fixture) Prepare(t testing.TB, record string) *destination.Request {
	t.Helper()
	r, err := destination.Prepare(f.To, f.Step, ScopeOf(Decode(t, record)))
	require.NoError(t, err)
	return r
}

// NewClient returns a client with no tokens, which is closed with the test.
func NewClient(t testing.TB) *destination.Client {
	c := destination.NewClient(time.Now)
	t.Cleanup(c.Close)
	return c
}

// Within returns a context that ends after limit.
func Within(t testing.TB, limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	t.Cleanup(cancel)
	return ctx
}

// Send sends r with a new client.
func Send(t testing.TB, r *destination.Request) run.Reply {
	return NewClient(t).Send(Within(t, Patience), r, destination.Credential{})
}

// A Server records each request that reaches it.
type Server struct {
	*httptest.Server
	mu   sync.Mutex
	seen []Received
}

// Received is a request, with its body as Text.
type Received struct {
	*http.Request
	Text string
}

// Serve starts a Server that is closed with the test.
func Serve(t testing.TB, handle http.HandlerFunc) *Server {
	s := Unstarted(t, handle)
	s.Start()
	return s
}

// Unstarted is Serve for a test that starts the Server itself.
func Unstarted(t testing.TB, handle http.HandlerFunc) *Server {
	s := &Server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.seen = append(s.seen, Received{r, string(body)})
		s.mu.Unlock()
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

// Requests lists what has arrived.
func (s *Server) Requests() []Received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// Only checks that one request has arrived, and returns it.
func (s *Server) Only(t testing.TB) Received {
	t.Helper()
	require.Len(t, s.Requests(), 1)
	return s.Requests()[0]
}

// As is the config of a destination at this server.
func (s *Server) As(kind string, more ...string) string {
	return strings.Join(append([]string{"type: " + kind, fmt.Sprintf("url: %q", s.URL)}, more...), ", ")
}

// Answering is a handler with a fixed reply. It takes its headers as "Name: value".
func Answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ": ")
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Closing is a handler that closes the connection without a reply.
func Closing(w http.ResponseWriter, _ *http.Request) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.Close()
}

// RefusedAddress is a port of ours that nobody listens on. The connection that owns it keeps it from other tests.
func RefusedAddress(t testing.TB) string {
	conn, err := net.Dial("tcp", Serve(t, nil).Listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().String()
}

// Seed gives a fuzz target the same 300 awkward texts on every plain test run.
func Seed(f *testing.F) {
	pieces := []string{
		".", "..", "/", `\`, "?", "#", "&", "=", "%", "%2e", "%2F", "4", "+", " ", "@", ":", ";",
		"\r", "\n", "\r\n\r\n", "\x00", "\t", "\u2028", "<", ">", `"`, "'", "<!channel>", "<at ",
		"=?utf-8?q?a?=", "Bcc: a@b.vn", "ệ", "😀", "\xff", `\(.)`, strings.Repeat("a", 80),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(text.String())
	}
}

// RequireUnsent checks that a call was not sent, for the reason why.
func RequireUnsent(t *testing.T, reply run.Reply, why string) {
	t.Helper()
	require.Equal(t, run.Retry, reply.Outcome, reply.Reason.String())
	require.Contains(t, reply.Reason.String(), "nothing was sent: ")
	require.Contains(t, reply.Reason.String(), why)
	require.NotContains(t, reply.Reason.String(), "hush")
}

// Trusting returns a client that trusts certificate.
func Trusting(t *testing.T, certificate *x509.Certificate) *destination.Client {
	c := NewClient(t)
	c.Transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	c.Transport.TLSClientConfig.RootCAs.AddCert(certificate)
	return c
}
