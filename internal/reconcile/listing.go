package reconcile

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
)

// A listing is `reconcile.source` or `reconcile.target`: a list that a destination serves, behind its gate.
type listing struct {
	*Reconciler
	*config.Listing
	to      *config.Destination
	limiter *limiter.Limiter
	scope   expr.Scope
}

func scopeOf(f flow.Flow, w window) expr.Scope {
	scope := f.Scope(nil, nil)
	scope.From, scope.To = w.from.Format(time.RFC3339), w.to.Format(time.RFC3339)
	return scope
}

func (r *Reconciler) readListing(
	ctx context.Context, f flow.Flow, list *config.Listing, scope expr.Scope, take func([]any) error,
) error {
	limiters := limiter.New(r.Gates)
	defer limiters.Close()
	to := f.Config.Destination(f.Shop, list.To)
	l := listing{r, list, to, limiters.For(to), scope}
	return pager{fetch: l.fetch, identify: func(item any) any { return item }}.walk(ctx, "", take)
}

// fetch reads the page at a path, or the first one.
func (l listing) fetch(ctx context.Context, path string) (page, error) {
	request, err := destination.Prepare(l.to, &config.Step{Method: http.MethodGet, Path: l.Path}, l.scope)
	if err == nil && path != "" {
		request, err = request.Page(path)
	}
	if err != nil {
		return page{}, err
	}
	reply, err := l.call(ctx, request)
	switch {
	case err != nil:
		return page{}, err
	case reply.Outcome == run.OK:
		return l.read(flow.Stored(reply.Result), request)
	case reply.Outcome == run.Failed, reply.Outcome == run.Auth:
		return page{}, reply.Reason
	}
	return page{}, &temporaryError{reason: reply.Reason, throttled: reply.Outcome == run.Wait, after: reply.RetryAfter}
}

// call reports only a reply that asks to wait to the gate, since a failed list does not mean that writes would fail.
func (l listing) call(ctx context.Context, request *destination.Request) (run.Reply, error) {
	if err := l.checkGate(ctx); err != nil {
		return run.Reply{}, err
	}
	permit, err := l.limiter.Acquire(ctx)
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
			permit.Release(gate.Result{Run: "reconcile", Outcome: run.Wait, RetryAfter: reply.RetryAfter, Read: true})
		}
		if reply.Outcome != run.Auth || !l.Caller.Expire(ctx, l.to, credential) || renewed {
			return reply, nil
		}
	}
}

// checkGate fails if the gate is shut. Only a hold is a temporary error.
func (l listing) checkGate(ctx context.Context) (hold error) {
	g, err := l.Gates.Read(ctx, l.to)
	if err != nil {
		return err
	}
	now := l.Bus.Now()
	for _, reason := range g.Shut(now) {
		why := phrase.New("list.gate_shut", "Destination", l.to.Name, "Kind", reason.Kind)
		if reason.Kind != gate.Held {
			return why
		}
		hold = &temporaryError{reason: why, after: reason.Until.Sub(now)}
	}
	return hold
}

// temporaryIfShut leaves it to the next try to find out why the gate shut.
func temporaryIfShut(err error) error {
	if errors.Is(err, limiter.ErrShut) {
		return &temporaryError{reason: phrase.Of(err)}
	}
	return err
}

func (l listing) read(body any, request *destination.Request) (page, error) {
	value, err := l.Items.One(body, l.scope)
	items, isList := value.([]any)
	switch {
	case err != nil:
		return page{}, phrase.New("list.in_key", "Key", "items").Because(err)
	case !isList:
		return page{}, phrase.New("list.not_a_list", "Items", l.Items)
	}
	next, err := request.NextPath(l.Next, body)
	return page{items, next}, err
}
