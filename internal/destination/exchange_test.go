package destination

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/motlan/motlan/internal/core/run"
)

func TestAWriteThatLosesItsAnswerIsSentOnce(t *testing.T) {
	steps := []string{"method: POST, body: .", "method: POST", "method: PUT", "method: DELETE", "method: GET"}
	for _, fault := range []string{"reset", "close", "hang", "504", "garbage"} {
		for _, step := range steps {
			for _, key := range []string{"", "idempotency: {}"} {
				t.Run(fmt.Sprint(fault, " ", step, " ", key), func(t *testing.T) {
					ctx, giveUp := context.WithCancel(within(t, patience))
					defer giveUp()
					s := serve(t, func(w http.ResponseWriter, r *http.Request) {
						if r.URL.Path == "/write" {
							misbehave(fault, giveUp)(w, r)
						}
					})
					f, c := load(t, s.as("http", key), `path: '/\(.)', `+step), newClient(t)
					c.transport.IdleConnTimeout = patience // warm even on a slow machine
					require.Equal(t, run.OK, c.Send(ctx, f.prepare(t, `"warm"`), Credential{}).Outcome)

					reply := c.Send(ctx, f.prepare(t, `"write"`), Credential{})

					require.Equal(t, run.Unknown, reply.Outcome, reply.Reason.String())
					require.NotContains(t, reply.Reason.String(), "/write")
					seen := s.requests()
					require.Len(t, seen, 2)
					require.Empty(t, seen[1].TransferEncoding)
					require.Equal(t, seen[1].Method != http.MethodGet, seen[1].Header.Get("Content-Length") != "")
				})
			}
		}
	}
}

func misbehave(fault string, giveUp func()) http.HandlerFunc {
	return map[string]http.HandlerFunc{
		"reset": resetting, "close": closing, "504": answering(504, ""),
		"hang": func(_ http.ResponseWriter, r *http.Request) { giveUp(); <-r.Context().Done() },
		"garbage": func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, r.RequestURI+"\r\n\r\n")
			_ = conn.Close()
		},
	}[fault]
}

func requireUnsent(t *testing.T, reply run.Reply, why string) {
	t.Helper()
	require.Equal(t, run.Retry, reply.Outcome, reply.Reason.String())
	require.Contains(t, reply.Reason.String(), "nothing was sent: ")
	require.Contains(t, reply.Reason.String(), why)
	require.NotContains(t, reply.Reason.String(), "hush")
}

func TestConnectionRefused(t *testing.T) {
	f := load(t, "type: http, url: http://"+refusedAddress(t)+"/hush", "")
	requireUnsent(t, send(t, f.prepare(t, `{}`)), "refused")
}

func TestDNSFailure(t *testing.T) {
	c := newClient(t)
	c.transport.Proxy = nil
	c.dialer.Resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("this resolver has no server")
	}}
	r := load(t, "type: http, url: http://kho.invalid/hush", "").prepare(t, `{}`)
	requireUnsent(t, c.Send(within(t, patience), r, Credential{}), "could not be resolved")
}

func TestTLS(t *testing.T) {
	s := unstarted(t, answering(200, ""))
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.StartTLS()
	r := load(t, s.as("http"), "path: /hush").prepare(t, `{}`)
	requireUnsent(t, send(t, r), "certificate is not trusted")

	require.Equal(t, run.OK, trusting(t, s.Certificate()).Send(within(t, patience), r, Credential{}).Outcome)
	require.Equal(t, "HTTP/1.1", s.only(t).Proto)
}

func trusting(t *testing.T, certificate *x509.Certificate) *Client {
	c := newClient(t)
	c.transport.TLSClientConfig.RootCAs = x509.NewCertPool()
	c.transport.TLSClientConfig.RootCAs.AddCert(certificate)
	return c
}

// thawed is the context of a process that was frozen past its deadline, and whose timer has yet to fire.
type thawed struct {
	context.Context
	deadline *time.Time
}

func (c thawed) Deadline() (time.Time, bool) { return *c.deadline, true }

func TestNothingIsSentPastTheDeadline(t *testing.T) {
	s := serve(t, answering(200, ""))
	r, c := load(t, s.as("http"), "body: .").prepare(t, `{}`), newClient(t)
	c.transport.IdleConnTimeout = patience
	require.Equal(t, run.OK, c.Send(within(t, patience), r, Credential{}).Outcome)

	requireUnsent(t, c.Send(within(t, -time.Second), r, Credential{}), "the time ran out")

	deadline := time.Now().Add(patience)
	frozenOnTheWay := httptrace.WithClientTrace(thawed{t.Context(), &deadline}, &httptrace.ClientTrace{
		GetConn: func(string) { deadline = time.Now().Add(-time.Second) },
	})
	requireUnsent(t, c.Send(frozenOnTheWay, r, Credential{}), "the time ran out")
	s.Close()
	s.only(t)
}

func TestNothingIsSentAfterAFreezeOnTheWayToTheSocket(t *testing.T) {
	s := serve(t, answering(200, ""))
	r, c := load(t, s.as("http"), "body: .").prepare(t, `{}`), newClient(t)
	deadline := time.Now().Add(time.Second)
	frozen := httptrace.WithClientTrace(thawed{t.Context(), &deadline}, &httptrace.ClientTrace{
		WroteHeaders: func() { time.Sleep(time.Until(deadline)) }, // into a buffer
	})

	require.NotEqual(t, run.OK, c.Send(frozen, r, Credential{}).Outcome)
	s.Close()
	require.Empty(t, s.requests())
}

func TestABusyDestinationKeepsItsConnections(t *testing.T) {
	const callers = 200
	var arrived sync.WaitGroup
	s := serve(t, func(http.ResponseWriter, *http.Request) { arrived.Done(); arrived.Wait() })
	r, c := load(t, s.as("http"), "").prepare(t, `{}`), newClient(t)
	c.transport.IdleConnTimeout = patience
	for range 2 {
		arrived.Add(callers)
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() { c.Send(t.Context(), r, Credential{}) })
		}
		calls.Wait()
	}
	connections := map[string]bool{}
	for _, seen := range s.requests() {
		connections[seen.RemoteAddr] = true
	}
	require.Less(t, len(connections), callers*3/2) // a starved transport gives up on a few
}
