// Package destination turns a step into a request, sends it exactly once, and says what the reply means.
// It never retries: whether another attempt is harmless is for package run to decide.
//
// This package holds what all drivers share. Each driver is in a package below it, and package drivers lists them.
package destination

import (
	"context"
	"net"
	"net/textproto"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// A Driver is all that is particular to one `type` of destination.
type Driver struct {
	config.DriverSpec

	// Prepare renders a step for scope.Record. It does no I/O, and an error is the config's fault.
	Prepare func(to *config.Destination, step *config.Step, scope expr.Scope) (Call, error)
	// PrepareLookup renders the lookup for a write that Prepare gave. It is needed if a step takes `lookup`.
	PrepareLookup func(write Call, step *config.Step) (Query, error)
	// PrepareNotice is needed if TakesNotices is true. The notice's text must stay text.
	PrepareNotice func(to *config.Destination, n Notice) (Call, error)
	// CheckLogin, if set, logs in and leaves, for `motlan doctor`. A Reply says why it could not.
	CheckLogin func(ctx context.Context, c *Client, to *config.Destination, with Credential) *run.Reply

	StandIn StandIn
}

// DriverOf returns the driver of a destination that config.Load gave.
func DriverOf(to *config.Destination) *Driver { return to.Driver.(*Driver) }

// A Call is what a driver has prepared.
type Call interface {
	// Preview is what `motlan try` shows and Request.Hash covers. It leaves out a token from `oauth2` or `login`,
	// and whatever depends on the time of sending.
	Preview() Preview
	// Send sends the call at most once. It may answer Retry or Wait only if nothing can have been written.
	Send(ctx context.Context, c *Client, with Credential) run.Reply
}

// A Query is a Call that can read a list in pages, as a lookup does.
type Query interface {
	Call
	// NextPath evaluates a `next` over the reply. It returns the next page's path, or "" on the last page.
	NextPath(next *expr.Expr, body any) (string, error)
	// Page returns the query for a path that NextPath gave.
	Page(path string) (Query, error)
	// Target hashes where the write of a lookup goes, and what the lookup asks.
	Target() *pb.Target
}

// Rows is a Call that reads a list which may be larger than MaxReply, as a step with `sql` and `read_only` does.
type Rows interface {
	Call
	// EachRow is Send, but hands use each row as it arrives, as a JSON object that is valid until use returns.
	// An error of use ends the call. If it is a phrase, it is the Reason of a Reply that has failed.
	EachRow(ctx context.Context, c *Client, use func(row []byte) error) run.Reply
}

// A Preview shows a Call in one form for every driver. Its URL and Header may hold the config's secrets.
type Preview struct {
	Method, URL string
	// Header has the names as they are sent.
	Header textproto.MIMEHeader
	Body   []byte
	// Signs is the text that `sign` would sign, with examples for the time, the token and the secret. Hash leaves it out.
	Signs string
	// Before is the read that the call is rendered from, whose example stands in for its result here. Hash leaves it out.
	Before *Preview
	// Sent is the call as it was last rendered from that read, if it has been. Hash leaves it out too.
	Sent *Preview
}

// A StandIn says how `motlan drill` takes a destination's place. The zero value is an HTTP server at the
// destination's `url`, which answers with the step's example.
type StandIn struct {
	// Driver, if set, sends the drill's calls in place of a driver whose protocol has no stand-in.
	Driver *Driver
	// Reply, if set, wraps a step's example as the real service would.
	Reply func(example any) any
	// Serve, if set, speaks another protocol than HTTP until listener is closed, and points to at it.
	// It gives each call the outcome that next returns, and a refused call the text refusal.
	Serve func(listener net.Listener, to *config.Destination, next func() pb.Outcome, refusal string)
}
