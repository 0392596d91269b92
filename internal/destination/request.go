package destination

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"iter"
	"net/http"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

const maxRequest = 32 << 20

// A Request is a Call to one destination, ready to send.
type Request struct {
	Call
	To         *config.Destination
	Lookup     bool
	size       int // of the body
	readsFirst bool
}

// Calls counts the calls that sending the request makes.
func (r *Request) Calls() int {
	if r.readsFirst {
		return 2
	}
	return 1
}

func newRequest(to *config.Destination, call Call, err error) (*Request, error) {
	if err != nil {
		return nil, err
	}
	p := call.Preview()
	if len(p.Body) > maxRequest {
		return nil, phrase.New("call.too_large", "MiB", maxRequest>>20)
	}
	return &Request{Call: call, To: to, size: len(p.Body), readsFirst: p.Before != nil}, nil
}

// Prepare renders a step for scope.Record. It does no I/O, and an error is the config's fault.
func Prepare(to *config.Destination, step *config.Step, scope expr.Scope) (*Request, error) {
	call, err := DriverOf(to).Prepare(to, step, scope)
	return newRequest(to, call, err)
}

// Prepared is a unit of work as it would be sent.
type Prepared struct {
	// Call is nil for a read with `each`.
	Call, Lookup *Request
	// Calls gives Call, or a call for each item of a read. Those are rendered one at a time, since each may hold
	// all of the order.
	Calls iter.Seq2[*Request, error]
	// Size is that of the largest body among them.
	Size int
}

// PrepareStep renders a step's one call, and a write's lookup if it has one.
func PrepareStep(to *config.Destination, step *config.Step, scope expr.Scope) (call, lookup *Request, err error) {
	if call, err = Prepare(to, step, scope); err != nil || step.Lookup == nil || step.Reads(to) {
		return call, nil, err
	}
	query, err := DriverOf(to).PrepareLookup(call.Call, step)
	if lookup, err = newRequest(to, query, InField("lookup", err)); err == nil {
		lookup.Lookup = true
	}
	return call, lookup, err
}

func prepareUnit(to *config.Destination, step *config.Step, scope expr.Scope) (Prepared, error) {
	if step.Each != nil && step.Reads(to) { // each item of a write is a unit of its own
		return prepareReads(to, step, scope)
	}
	call, lookup, err := PrepareStep(to, step, scope)
	if err != nil {
		return Prepared{}, err
	}
	return Prepared{call, lookup, func(yield func(*Request, error) bool) { yield(call, nil) }, call.size}, nil
}

func prepareReads(to *config.Destination, step *config.Step, scope expr.Scope) (Prepared, error) {
	items, err := step.Each.AllToSend(scope.Record, scope)
	if err != nil {
		return Prepared{}, err
	}
	if len(items) > run.MaxItems {
		return Prepared{}, phrase.New("call.too_many_items", "Count", len(items), "Limit", run.MaxItems)
	}
	calls := func(yield func(*Request, error) bool) {
		scope := scope
		for _, scope.Item = range items {
			if !yield(Prepare(to, step, scope)) {
				return
			}
		}
	}
	p := Prepared{Calls: calls}
	for call, err := range calls { // so that a fault in the last item is found before the first is sent
		if err != nil {
			return Prepared{}, err
		}
		p.Size = max(p.Size, call.size)
	}
	return p, nil
}

// Work is a run's current unit; see flow.Work.
type Work interface {
	Request() (*config.Destination, *config.Step, expr.Scope)
	Sent() *pb.Sent
	Failure(error) phrase.Phrase
}

// PrepareWork renders a run's current unit, and returns it also as run.Next takes it.
func PrepareWork(w Work) (Prepared, run.Request) {
	to, step, scope := w.Request()
	p, err := prepareUnit(to, step, scope)
	switch {
	case err != nil:
		return Prepared{}, run.Request{Failure: w.Failure(err)}
	case step.Reads(to):
		return p, run.Request{}
	}
	write := run.Write{StepKey: expr.Text(scope.StepKey), Hash: p.Call.Hash(), Target: Target(p.Lookup), Sent: w.Sent()}
	return p, run.Request{Write: write}
}

// Hash covers the Preview, whatever the letter case of its header names.
// Ledgers store it, so what goes into it must not change.
func (r *Request) Hash() string {
	p, h := r.Preview(), sha256.New()
	header := make(http.Header, len(p.Header))
	for name, values := range p.Header {
		header[http.CanonicalHeaderKey(name)] = values
	}
	fmt.Fprintf(h, "%s %s\r\n", p.Method, p.URL)
	_ = header.Write(h) // sorted by name; a hash takes any write
	fmt.Fprintf(h, "\r\n%s", p.Body)
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// NextPath is Query.NextPath, for a lookup or a listing.
func (r *Request) NextPath(next *expr.Expr, body any) (string, error) {
	return r.Call.(Query).NextPath(next, body)
}

// Page is Query.Page, for a lookup or a listing.
func (r *Request) Page(path string) (*Request, error) {
	page, err := r.Call.(Query).Page(path)
	return &Request{Call: page, To: r.To, Lookup: r.Lookup}, err
}

// Target is Query.Target. It is nil for a step with no lookup.
func Target(lookup *Request) *pb.Target {
	if lookup == nil {
		return nil
	}
	return lookup.Call.(Query).Target()
}

// A Notice is something that the watchdog tells people.
type Notice struct {
	Kind, State, Shop, Subject, Message, Link string
	// Recipients overrides an email destination's own.
	Recipients []string
}

// PrepareNotice renders n for a webhook, a chat or an email. Its text stays text.
func PrepareNotice(to *config.Destination, n Notice) (*Request, error) {
	driver := DriverOf(to)
	if !driver.TakesNotices {
		return nil, fmt.Errorf("%s is of type %s, which takes no notices; name a webhook, a chat or an email",
			to.Name, to.Type)
	}
	call, err := driver.PrepareNotice(to, n)
	return newRequest(to, call, err)
}

// LinkLine is what follows Message in a text: the link on a line of its own, or nothing.
func (n Notice) LinkLine() string {
	if n.Link == "" {
		return ""
	}
	return "\n" + n.Link
}
