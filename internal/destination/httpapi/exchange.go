package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"time"

	"github.com/motlan/motlan/internal/destination"
)

// Exchange puts the call on the wire at most once, and follows no redirect. Release the Response once it is judged.
func (r *Call) Exchange(ctx context.Context, c *destination.Client, with destination.Credential) (*Response, *destination.NoReply) {
	if destination.Overdue(ctx) {
		return nil, &destination.NoReply{Cause: context.DeadlineExceeded}
	}
	// The transport calls GotConn on this goroutine, before it writes anything.
	var connected, late bool
	var began time.Time
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if connected, late = true, destination.Overdue(ctx); late {
			_ = got.Conn.Close()
		}
		began = time.Now()
		destination.BindDeadline(ctx, got.Conn)
	}}
	request, err := unrepeatable(httptrace.WithClientTrace(ctx, trace), r, with)
	if err != nil {
		return nil, &destination.NoReply{Cause: err}
	}
	response, err := c.Transport.RoundTrip(request)
	if err != nil {
		if late {
			err = context.DeadlineExceeded
		}
		return nil, &destination.NoReply{Sent: connected && !late, Cause: errors.Join(err, ctx.Err())}
	}
	defer response.Body.Close()
	took := time.Since(began)
	if r.keepFile != nil && response.StatusCode == http.StatusOK {
		return readFile(response, r.replyLimit, r.keepFile), nil
	}
	var room *destination.Room
	if r.replyLimit == 0 { // polls and order lists have budgets of their own
		room = c.Room(r.To.ID)
		response.Body = io.NopCloser(room.Reading(ctx, response.Body))
	}
	res := ReadResponse(response, cmp.Or(r.replyLimit, destination.MaxReply))
	res.took, res.room = took, room
	return res, nil
}

// unrepeatable builds a request that the transport cannot send again when a reused connection breaks.
// It would do so for a GET, or under an Idempotency-Key, if it had no body or a way to rewind it.
func unrepeatable(ctx context.Context, r *Call, with destination.Credential) (*http.Request, error) {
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
