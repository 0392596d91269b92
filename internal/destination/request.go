// Package destination turns a step into a request, sends it exactly once, and says what the answer means.
// It never retries: whether another attempt is harmless is for package run to decide.
package destination

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const maxRequest = 32 << 20

// A Request is one call, ready to send. Its URL and Header may hold the config's secrets.
type Request struct {
	To          *config.Destination
	Method, URL string
	Header      http.Header
	Body        []byte
	Lookup      bool

	typedNames map[string]string // by canonical name, the headers that the config spells otherwise

	// What is needed to judge the answer.
	scope   expr.Scope
	success *expr.Expr
	lookup  *config.Lookup
	write   *Request // that a lookup asks about
	later   bool     // it asks for a page after the first
	reads   bool     // the reply is the point of the call
	keyed   bool     // it carries the step key
	// replyLimit, if set, replaces maxReply.
	replyLimit int

	// What only some kinds have.
	letter   *letter
	schema   *jsonschema.Schema
	question *question
	signed   func(now time.Time) []byte // the Body with a signature that goes stale
}

// Prepare renders a step for scope.Record. It does no I/O, and an error is the config's fault.
func Prepare(to *config.Destination, step *config.Step, scope expr.Scope) (*Request, error) {
	r := newRequest(to, scope, step.Success)
	return r.checked(kinds[to.Type].step(r, step))
}

func newRequest(to *config.Destination, scope expr.Scope, success *expr.Expr) *Request {
	return &Request{
		To: to, Method: http.MethodPost, Header: http.Header{}, scope: scope, success: cmp.Or(success, to.Success),
	}
}

func (r *Request) checked(err error) (*Request, error) {
	if err != nil {
		return nil, err
	}
	if len(r.Body) > maxRequest {
		return nil, fmt.Errorf("the request is larger than %d MiB; send less in one step", maxRequest>>20)
	}
	return r, nil
}

// Hash covers all that is sent, but for an oauth2 or login token and what depends on the time of sending.
// Ledgers store it, so what goes into it must not change.
func (r *Request) Hash() string {
	h := sha256.New()
	fmt.Fprintf(h, "%s %s\r\n", r.Method, r.URL)
	_ = r.Header.Write(h) // sorted by name; a hash takes any write
	fmt.Fprintf(h, "\r\n%s", r.Body)
	return hex.EncodeToString(h.Sum(nil)[:16])
}

func (r *Request) setJSON(value any) {
	r.Body = []byte(expr.Encode(value))
	r.Header.Set("Content-Type", "application/json")
}

// render fills the holes of one of a step's fields. A field that is absent is empty.
func (r *Request) render(field string, t *expr.Template, escape expr.Escaper) (string, error) {
	if t == nil {
		return "", nil
	}
	text, err := t.Render(r.scope.Record, r.scope, escape)
	return text, inField(field, err)
}

func inField(field string, err error) error {
	if err == nil {
		return nil
	}
	return phrase.New("run.in_field", "Field", field).Because(err)
}

func asText(_ string, value any) (string, error) { return expr.Text(value), nil }
