package paging

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/store/gatestore"
)

// A Reader reads what destinations serve, behind their gates.
type Reader struct {
	Caller *destination.Client
	Gates  *gatestore.Store
	Now    func() time.Time
}

// A Listing is a list that a destination serves over HTTP.
type Listing struct {
	*config.Listing
	To    *config.Destination
	Scope expr.Scope
	// Adjust, if set, changes the request for the first page, from which those for the others are made.
	Adjust func(*destination.Request)
}

// Read passes each page's items to take. It returns nil only at the list's end.
func (r Reader) Read(ctx context.Context, list Listing, take func([]any) error) error {
	first, err := destination.Prepare(list.To, &config.Step{Method: http.MethodGet, Path: list.Path}, list.Scope)
	if err != nil {
		return phrase.New("list.page", "Number", 1).Because(err)
	}
	if list.Adjust != nil {
		list.Adjust(first)
	}
	limiters := limiter.New(r.Gates)
	defer limiters.Close()
	l := link{r, list.To, limiters.For(list.To)}
	fetch := func(ctx context.Context, path string) (_ Page, err error) {
		request := first
		if path != "" {
			if request, err = first.Page(path); err != nil {
				return Page{}, err
			}
		}
		result, err := l.result(ctx, request)
		if err != nil {
			return Page{}, err
		}
		return list.page(flow.Stored(result), request)
	}
	return Pager{Fetch: fetch, Identify: func(item any) any { return item }}.Walk(ctx, "", take)
}

// Send makes one read that has no pages, and tries it again as it would a page.
func (r Reader) Send(ctx context.Context, request *destination.Request) error {
	limiters := limiter.New(r.Gates)
	defer limiters.Close()
	l := link{r, request.To, limiters.For(request.To)}
	_, err := Pager{Fetch: func(ctx context.Context, _ string) (Page, error) {
		_, err := l.result(ctx, request)
		return Page{}, err
	}}.fetchWithRetries(ctx, "")
	return err
}

// A link is a Reader's way to one destination.
type link struct {
	Reader
	to      *config.Destination
	limiter *limiter.Limiter
}

func (l link) result(ctx context.Context, request *destination.Request) (string, error) {
	reply, err := l.call(ctx, request)
	switch {
	case err != nil:
		return "", err
	case reply.Outcome == run.OK:
		return reply.Result, nil
	case reply.Outcome == run.Failed, reply.Outcome == run.Auth:
		return "", reply.Reason
	}
	return "", &TemporaryError{Reason: reply.Reason, Throttled: reply.Outcome == run.Wait, After: reply.RetryAfter}
}

// call reports only a reply that asks to wait to the gate, since a failed list does not mean that writes would fail.
func (l link) call(ctx context.Context, request *destination.Request) (run.Reply, error) {
	if err := l.checkGate(ctx); err != nil {
		return run.Reply{}, err
	}
	permit, err := l.limiter.Acquire(ctx, "")
	if err != nil {
		return run.Reply{}, temporaryIfShut(err)
	}
	defer permit.Release(gate.Result{})
	for renewed := false; ; renewed = true {
		credential, refusal := l.Caller.Credential(ctx, l.to)
		if refusal != nil {
			return *refusal, nil
		}
		if err := permit.Call(ctx); err != nil {
			return run.Reply{}, temporaryIfShut(err)
		}
		calling, cancel := context.WithTimeout(ctx, l.to.Timeout.Duration)
		reply := l.Caller.Send(calling, request, credential)
		cancel()
		permit.AddCost(reply.Cost)
		if reply.Outcome == run.Wait {
			permit.Release(gate.Result{Run: "list", Outcome: run.Wait, RetryAfter: reply.RetryAfter, Read: true})
		}
		if reply.Outcome != run.Auth || !l.Caller.Expire(ctx, l.to, credential) || renewed {
			return reply, nil
		}
	}
}

// checkGate fails if the gate is shut. Only a hold is a temporary error.
func (l link) checkGate(ctx context.Context) (hold error) {
	g, err := l.Gates.Read(ctx, l.to)
	if err != nil {
		return err
	}
	now := l.Now()
	for _, reason := range g.Shut(now) {
		why := phrase.New("list.gate_shut", "Destination", l.to.Name, "Kind", reason.Kind)
		if reason.Kind != gate.Held {
			return why
		}
		hold = &TemporaryError{Reason: why, After: reason.Until.Sub(now)}
	}
	return hold
}

// temporaryIfShut leaves it to the next try to find out why the gate shut.
func temporaryIfShut(err error) error {
	if errors.Is(err, limiter.ErrShut) {
		return &TemporaryError{Reason: phrase.Of(err)}
	}
	return err
}

func (l Listing) page(body any, request *destination.Request) (Page, error) {
	value, err := l.Items.One(body, l.Scope)
	items, isList := value.([]any)
	switch {
	case err != nil:
		return Page{}, phrase.New("list.in_key", "Key", "items").Because(err)
	case !isList:
		return Page{}, phrase.New("list.not_a_list", "Items", l.Items)
	}
	next, err := request.NextPath(l.Next, body)
	return Page{items, next}, err
}
