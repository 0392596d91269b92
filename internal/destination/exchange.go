package destination

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"
)

// exchange puts a request on the wire at most once, and follows no redirect.
func (c *Client) exchange(ctx context.Context, r *Request, with Credential) (*answer, *silence) {
	if overdue(ctx) {
		return nil, &silence{cause: context.DeadlineExceeded}
	}
	// The transport calls GotConn on this goroutine, before it writes anything.
	var connected, late bool
	var began time.Time
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if connected, late = true, overdue(ctx); late {
			_ = got.Conn.Close()
		}
		began = time.Now()
		lend(ctx, got.Conn)
	}}
	request, err := unrepeatable(httptrace.WithClientTrace(ctx, trace), r, with)
	if err != nil {
		return nil, &silence{cause: err}
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		if late {
			err = context.DeadlineExceeded
		}
		return nil, &silence{sent: connected && !late, cause: errors.Join(err, ctx.Err())}
	}
	defer response.Body.Close()
	took := time.Since(began)
	a := readAnswer(response, cmp.Or(r.replyLimit, maxReply))
	a.took = took
	return a, nil
}

// overdue also reads the clock: a process that was frozen runs for a moment before its timers fire.
func overdue(ctx context.Context) bool {
	deadline, set := ctx.Deadline()
	return ctx.Err() != nil || set && !time.Now().Before(deadline)
}

// unrepeatable builds a request that the transport cannot send again when a reused connection breaks.
// It would do so for a GET, or under an Idempotency-Key, if it had no body or a way to rewind it.
func unrepeatable(ctx context.Context, r *Request, with Credential) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header = r.wireHeader(with)
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(r.Body)), int64(len(r.Body))
	if len(r.Body) == 0 {
		// To net/http this is a body of unknown length. Keep it from being chunked, and state the
		// length, as many servers demand, under a spelling that net/http passes through.
		request.TransferEncoding = []string{"identity"}
		if r.Method != http.MethodGet {
			request.Header["content-length"] = []string{"0"}
		}
	}
	return request, nil
}
