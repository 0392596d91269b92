package destination

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
)

const (
	// maxIdle is below any common server's keep-alive. A connection that the server is just closing
	// would lose a request, and put its write in doubt.
	maxIdle = time.Second
	// maxDial ends a dial that its call has given up on: the transport lets it go on for the next call.
	maxDial = 30 * time.Second
	// maxConcurrency is the highest `concurrency` that a config may set.
	maxConcurrency = 1000
	maxHeader      = 1 << 20
	// MaxReply is the largest reply that is read and judged.
	MaxReply = 8 << 20
)

// A Client calls any destination. It is safe for concurrent use. drivers.NewClient gives one that has its Tokens.
type Client struct {
	Tokens
	Dialer    *net.Dialer
	Transport *http.Transport
	Pool      *Pool
	Now       func() time.Time
	replies   *replyBudgets
}

// NewClient returns a Client with no Tokens.
func NewClient(now func() time.Time) *Client {
	dialer := &net.Dialer{Timeout: maxDial}
	// After some HTTP/2 errors, Go sends any request again by itself.
	var http1 http.Protocols
	http1.SetHTTP1(true)
	return &Client{Dialer: dialer, Now: now, Pool: new(Pool), replies: newReplyBudgets(), Transport: &http.Transport{
		Protocols: &http1, Proxy: http.ProxyFromEnvironment, DialContext: dialWithDeadline(dialer),
		TLSHandshakeTimeout: maxDial, IdleConnTimeout: maxIdle, MaxIdleConnsPerHost: maxConcurrency,
		MaxResponseHeaderBytes: maxHeader, TLSClientConfig: &tls.Config{},
	}}
}

// Close drops the connections that are not in use.
func (c *Client) Close() {
	c.Transport.CloseIdleConnections()
	c.Pool.closeIdle()
}

// Send makes one call, which ends with ctx at the latest, and classifies what came of it.
// The Reason may quote the reply, so mask it before it is stored or shown.
func (c *Client) Send(ctx context.Context, r *Request, with Credential) run.Reply {
	return r.Send(ctx, c, with)
}

// HasLogin reports whether a destination has something that CheckLogin can test.
func HasLogin(to *config.Destination) bool {
	return to.OAuth2 != nil || to.Login != nil || LoginConnects(to)
}

// LoginConnects reports whether CheckLogin reaches the destination itself, and not only where its tokens come from.
func LoginConnects(to *config.Destination) bool {
	driver := DriverOf(to)
	return driver.CheckLogin != nil && (to.Probe != nil || !driver.Keys.Has("probe"))
}

// CheckLogin fetches a token without storing it, and then runs the driver's own check. A Reply says what failed.
func (c *Client) CheckLogin(ctx context.Context, to *config.Destination) *run.Reply {
	reply := c.WithLocalToken(ctx, to, func(with Credential) run.Reply {
		if check := DriverOf(to).CheckLogin; check != nil {
			ctx, cancel := context.WithTimeout(ctx, to.Timeout.Duration)
			defer cancel()
			if failed := check(ctx, c, to, with); failed != nil {
				return *failed
			}
		}
		return run.Reply{Outcome: run.OK}
	})
	if reply.Outcome == run.OK {
		return nil
	}
	return &reply
}
