// Package httpapi is the `http` driver. Its Call also serves the other drivers that speak HTTP.
package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"net/textproto"
	"net/url"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// A Call is one HTTP request, with what is needed to judge its response.
type Call struct {
	To          *config.Destination
	Method, URL string
	// Header has canonical names.
	Header http.Header
	Body   []byte
	// Reads means that the call changes nothing, and is made for its reply.
	Reads bool

	// Sign, if set, gives the body to send in place of Body, for a signature that expires.
	Sign func(now time.Time) []byte
	// Interpret, if set, corrects what the status means by what the service says in the body.
	Interpret func(*Response, Meaning) Meaning
	// Extract, if set, takes the result out of a response that was judged a success.
	Extract func(*Response) Meaning

	scope       expr.Scope
	success     *expr.Expr
	result      *expr.Expr
	replies     []config.Reply // the step's own
	before      *preparedBefore
	typedNames  map[string]string // by canonical name, the headers that the config spells otherwise
	keyed       bool              // it carries the step key
	removes     bool              // it is an undoing DELETE, which has nothing to do if its target is gone
	takesRepeat bool              // a reply that means `exists` is its result, since it has `resend` and no lookup
	replyLimit  int               // if set, it replaces destination.MaxReply
	signs       string            // for Preview
	signature   string            // set on the copy that Authorize gives
	keepFile    func(File)        // if set, it takes the body of a 200, which is then not decoded

	lookup *config.Lookup
	write  *Call // that a lookup asks about
	later  bool  // it asks for a page after the first
}

// NewCall returns a POST with no URL and no body. A nil success stands for the destination's own.
func NewCall(to *config.Destination, scope expr.Scope, success *expr.Expr) *Call {
	return &Call{To: to, Method: http.MethodPost, Header: http.Header{}, scope: scope, success: cmp.Or(success, to.Success)}
}

// SetJSON sets the body and its Content-Type.
func (r *Call) SetJSON(value any) {
	r.Body = []byte(expr.Encode(value))
	r.Header.Set("Content-Type", "application/json")
}

// SetForm sets the body and its Content-Type.
func (r *Call) SetForm(form url.Values) {
	r.Body = []byte(form.Encode())
	r.Header.Set("Content-Type", formType)
}

// Preview implements destination.Call.
func (r *Call) Preview() destination.Preview {
	header := textproto.MIMEHeader(r.sentHeader(destination.Credential{}))
	p := destination.Preview{Method: r.Method, URL: r.URL, Header: header, Body: r.Body, Signs: r.signs}
	if r.before != nil {
		p.Before, p.Sent = new(r.before.read.Preview()), r.before.sent
	}
	return p
}

// Send implements destination.Call.
func (r *Call) Send(ctx context.Context, c *destination.Client, with destination.Credential) run.Reply {
	var unsent *run.Reply
	if r.before != nil {
		if r, unsent = r.afterReading(ctx, c, with); unsent != nil {
			return *unsent
		}
	}
	if r, unsent = r.Authorize(with, c.Now()); unsent != nil {
		return *unsent
	}
	res, lost := r.Exchange(ctx, c, with)
	if lost != nil {
		return lost.Reply(r.isLookup())
	}
	if r.To.Redirect == "get" {
		behind, err := r.follow(ctx, c, res)
		if err != nil {
			return destination.InDoubt(r.isLookup(), phrase.New("reply.behind_redirect").Because(err))
		}
		res = behind
	}
	defer res.Release()
	return r.Classify(res, with, c.Now())
}

func (r *Call) isLookup() bool { return r.lookup != nil }
