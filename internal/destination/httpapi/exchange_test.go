package httpapi

import (
	"context"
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
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivertest"
)

func TestAWriteThatLosesItsReplyIsSentOnce(t *testing.T) {
	steps := []string{"method: POST, body: .", "method: POST", "method: PUT", "method: DELETE", "method: GET"}
	for _, fault := range []string{"reset", "close", "hang", "504", "garbage"} {
		for _, step := range steps {
			for _, key := range []string{"", "idempotency: {}"} {
				t.Run(fmt.Sprint(fault, " ", step, " ", key), func(t *testing.T) {
					ctx, giveUp := context.WithCancel(drivertest.Within(t, drivertest.Patience))
					defer giveUp()
					s := drivertest.Serve(t, func(w http.ResponseWriter, r *http.Request) {
						if r.URL.Path == "/write" {
							misbehave(fault, giveUp)(w, r)
						}
					})
					f, c := load(t, s.As("http", key), `path: '/\(.)', `+step), drivertest.NewClient(t)
					c.Transport.IdleConnTimeout = drivertest.Patience // warm even on a slow machine
					require.Equal(t, run.OK, c.Send(ctx, f.Prepare(t, `"warm"`), destination.Credential{}).Outcome)

					reply := c.Send(ctx, f.Prepare(t, `"write"`), destination.Credential{})

					require.Equal(t, run.Unknown, reply.Outcome, reply.Reason.String())
					require.NotContains(t, reply.Reason.String(), "/write")
					seen := s.Requests()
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
		"reset": resetting, "close": drivertest.Closing, "504": drivertest.Answering(504, ""),
		"hang": func(_ http.ResponseWriter, r *http.Request) { giveUp(); <-r.Context().Done() },
		"garbage": func(w http.ResponseWriter, r *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(conn, r.RequestURI+"\r\n\r\n")
			_ = conn.Close()
		},
	}[fault]
}

func TestConnectionRefused(t *testing.T) {
	f := load(t, "type: http, url: http://"+drivertest.RefusedAddress(t)+"/hush", "")
	drivertest.RequireUnsent(t, drivertest.Send(t, f.Prepare(t, `{}`)), "refused")
}

func TestDNSFailure(t *testing.T) {
	c := drivertest.NewClient(t)
	c.Transport.Proxy = nil
	c.Dialer.Resolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("this resolver has no server")
	}}
	r := load(t, "type: http, url: http://kho.invalid/hush", "").Prepare(t, `{}`)
	drivertest.RequireUnsent(t, c.Send(drivertest.Within(t, drivertest.Patience), r, destination.Credential{}), "could not be resolved")
}

func TestTLS(t *testing.T) {
	s := drivertest.Unstarted(t, drivertest.Answering(200, ""))
	s.EnableHTTP2, s.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	s.StartTLS()
	r := load(t, s.As("http"), "path: /hush").Prepare(t, `{}`)
	drivertest.RequireUnsent(t, drivertest.Send(t, r), "certificate is not trusted")

	require.Equal(t, run.OK, drivertest.Trusting(t, s.Certificate()).Send(drivertest.Within(t, drivertest.Patience), r, destination.Credential{}).Outcome)
	require.Equal(t, "HTTP/1.1", s.Only(t).Proto)
}

// resumed is the context of a process that was suspended past its deadline, and whose timer has yet to fire.
type resumed struct {
	context.Context
	deadline *time.Time
}

func (c resumed) Deadline() (time.Time, bool) { return *c.deadline, true }

func TestNothingIsSentPastTheDeadline(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(200, ""))
	r, c := load(t, s.As("http"), "body: .").Prepare(t, `{}`), drivertest.NewClient(t)
	c.Transport.IdleConnTimeout = drivertest.Patience
	require.Equal(t, run.OK, c.Send(drivertest.Within(t, drivertest.Patience), r, destination.Credential{}).Outcome)

	drivertest.RequireUnsent(t, c.Send(drivertest.Within(t, -time.Second), r, destination.Credential{}), "the time ran out")

	deadline := time.Now().Add(drivertest.Patience)
	suspendedOnTheWay := httptrace.WithClientTrace(resumed{t.Context(), &deadline}, &httptrace.ClientTrace{
		GetConn: func(string) { deadline = time.Now().Add(-time.Second) },
	})
	drivertest.RequireUnsent(t, c.Send(suspendedOnTheWay, r, destination.Credential{}), "the time ran out")
	s.Close()
	s.Only(t)
}

func TestNothingIsSentAfterASuspensionOnTheWayToTheSocket(t *testing.T) {
	s := drivertest.Serve(t, drivertest.Answering(200, ""))
	r, c := load(t, s.As("http"), "body: .").Prepare(t, `{}`), drivertest.NewClient(t)
	deadline := time.Now().Add(time.Second)
	suspended := httptrace.WithClientTrace(resumed{t.Context(), &deadline}, &httptrace.ClientTrace{
		WroteHeaders: func() { time.Sleep(time.Until(deadline)) }, // into a buffer
	})

	require.NotEqual(t, run.OK, c.Send(suspended, r, destination.Credential{}).Outcome)
	s.Close()
	require.Empty(t, s.Requests())
}

func TestABusyDestinationKeepsItsConnections(t *testing.T) {
	const callers = 200
	var arrived sync.WaitGroup
	s := drivertest.Serve(t, func(http.ResponseWriter, *http.Request) { arrived.Done(); arrived.Wait() })
	r, c := load(t, s.As("http"), "").Prepare(t, `{}`), drivertest.NewClient(t)
	c.Transport.IdleConnTimeout = drivertest.Patience
	for range 2 {
		arrived.Add(callers)
		var calls sync.WaitGroup
		for range callers {
			calls.Go(func() { c.Send(t.Context(), r, destination.Credential{}) })
		}
		calls.Wait()
	}
	connections := map[string]bool{}
	for _, seen := range s.Requests() {
		connections[seen.RemoteAddr] = true
	}
	require.Less(t, len(connections), callers*3/2) // a starved transport gives up on a few
}

func resetting(w http.ResponseWriter, _ *http.Request) {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_ = conn.(*net.TCPConn).SetLinger(0)
	_ = conn.Close()
}
