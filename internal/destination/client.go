package destination

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/kv"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const (
	// maxIdle is below any common server's keep-alive. A connection that the server is just closing
	// would swallow a request and leave needless doubt.
	maxIdle = time.Second
	// maxDial ends a dial that its call has given up on: the transport lets it go on for the next call.
	maxDial = 30 * time.Second
	// maxConcurrency is the highest `concurrency` that a config may set.
	maxConcurrency = 1000
)

// A Client calls any destination. It is safe for concurrent use.
type Client struct {
	dialer    *net.Dialer
	transport *http.Transport
	tokens    kv.Table[*pb.Token]
	now       func() time.Time

	formats formats

	mu      sync.Mutex
	wallets map[string]*wallet // by destination
}

// NewClient returns a Client that shares oauth2 and login tokens through the TOKENS bucket.
func NewClient(tokens kv.Store, now func() time.Time) *Client {
	dialer := &net.Dialer{Timeout: maxDial}
	// After some HTTP/2 errors, Go sends any request again by itself.
	var http1 http.Protocols
	http1.SetHTTP1(true)
	return &Client{
		dialer: dialer, tokens: kv.Table[*pb.Token]{Store: tokens}, now: now, wallets: map[string]*wallet{},
		transport: &http.Transport{
			Protocols: &http1, Proxy: http.ProxyFromEnvironment, DialContext: dialPunctual(dialer),
			TLSHandshakeTimeout: maxDial, IdleConnTimeout: maxIdle, MaxIdleConnsPerHost: maxConcurrency,
			MaxResponseHeaderBytes: maxResult, TLSClientConfig: &tls.Config{},
		},
	}
}

// Close drops the connections that are not in use.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

// Send makes one call, which ends with ctx at the latest, and classifies what came of it.
// The Reason may quote the reply, so mask it before it is stored or shown.
func (c *Client) Send(ctx context.Context, r *Request, with Credential) run.Reply {
	if r.letter != nil {
		return c.sendLetter(ctx, r, with)
	}
	if r.question != nil {
		return c.askModel(ctx, r)
	}
	if r.signed != nil {
		signed := *r
		signed.Body = r.signed(c.now())
		r = &signed
	}
	a, lost := c.exchange(ctx, r, with)
	if lost != nil {
		return lost.reply(r.Lookup)
	}
	if r.To.Redirect == "get" {
		behind, err := c.follow(ctx, r, a)
		if err != nil {
			return doubtful(r.Lookup, phrase.New("reply.behind_redirect").Because(err))
		}
		a = behind
	}
	return r.classify(a, with, c.now())
}
