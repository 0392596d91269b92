package reconcile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/gate"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/limiter"
	"github.com/motlan/motlan/internal/expr"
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
	return page{}, &setback{reason: reply.Reason.String(), throttled: reply.Outcome == run.Wait, after: reply.RetryAfter}
}

// call tells the gate only of a request to wait. A list that fails says nothing about writes.
func (l listing) call(ctx context.Context, request *destination.Request) (run.Reply, error) {
	if err := l.shut(ctx); err != nil {
		return run.Reply{}, err
	}
	permit, err := l.limiter.Acquire(ctx)
	if err != nil {
		return run.Reply{}, justShut(err)
	}
	defer permit.Release(gate.Result{})
	for renewed := false; ; renewed = true {
		credential, refusal := l.Caller.Credential(ctx, l.to)
		if refusal != nil {
			return *refusal, nil
		}
		if err := permit.Call(ctx); err != nil {
			return run.Reply{}, justShut(err)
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

// shut says why the gate lets no call through. Only a hold is worth waiting for.
func (l listing) shut(ctx context.Context) (hold error) {
	g, err := l.Gates.Read(ctx, l.to)
	if err != nil {
		return err
	}
	now := l.Bus.Now()
	for _, reason := range g.Shut(now) {
		why := fmt.Sprintf("the gate of %s is shut (%s)", l.to.Name, reason.Kind)
		if reason.Kind != gate.Held {
			return errors.New(why)
		}
		hold = &setback{reason: why, after: reason.Until.Sub(now)}
	}
	return hold
}

// justShut leaves it to the next try to find out why the gate shut.
func justShut(err error) error {
	if errors.Is(err, limiter.ErrShut) {
		return &setback{reason: err.Error()}
	}
	return err
}

func (l listing) read(body any, request *destination.Request) (page, error) {
	value, err := l.Items.One(body, l.scope)
	items, isList := value.([]any)
	switch {
	case err != nil:
		return page{}, fmt.Errorf("in `items`: %w", err)
	case !isList:
		return page{}, fmt.Errorf("`%s` is not a list; correct `items`", l.Items)
	}
	next, err := request.NextPath(l.Next, body)
	return page{items, next}, err
}
