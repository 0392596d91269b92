package reconcile

import (
	"context"
	"net/url"
	"time"

	"golang.org/x/time/rate"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/destination/paging"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	"github.com/motlan/motlan/internal/platform"
)

const (
	callTimeout = time.Minute
	// burst is a quarter of the smallest burst that a platform allows.
	burst = 10
)

// A platformList is a platform's list of orders. It is read as an http destination, within the platform's rate limit.
type platformList struct {
	platform.OrderList
	caller  *destination.Client
	api     httpapi.ListAPI
	limiter *rate.Limiter
}

// readPlatform passes the window's orders to take, a page at a time.
func readPlatform(ctx context.Context, caller *destination.Client, f flow.Flow, w window, take func([]order) error) error {
	asked := w.wholeSeconds()
	list := platform.Orders(f.Source(), f.On, asked.from, asked.to)
	to := &config.Destination{
		ID:     "_sources." + f.Shop.ID() + "." + f.On.Source, // under which its token is shared
		Driver: httpapi.Driver, Headers: list.Headers, OAuth2: list.OAuth2,
	}
	to.Timeout.Duration, to.MaxWait.Duration = callTimeout, dailyTimeout
	l := platformList{
		OrderList: list, caller: caller, api: httpapi.ListAPI{Destination: to, TokenHeader: list.TokenHeader},
		limiter: rate.NewLimiter(rate.Every(list.Interval), burst),
	}
	pages := paging.Pager{Fetch: l.fetch, Identify: idOf}
	var undated error
	for _, first := range list.FirstPages() {
		err := pages.Walk(ctx, first, func(items []any) error {
			var orders []order
			for _, item := range items {
				if record, placed, err := list.Order(item); err != nil {
					undated = err
				} else if record != nil && w.holds(placed) { // the platform's own filter is not exact
					orders = append(orders, order{record, placed})
				}
			}
			return take(orders)
		})
		if err != nil {
			return err
		}
	}
	return undated
}

func idOf(item any) any { return expr.At(item, "id") }

func (l platformList) fetch(ctx context.Context, address string) (paging.Page, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return paging.Page{}, phrase.New("list.bad_url")
	}
	reply, err := l.call(ctx, address)
	if err != nil {
		return paging.Page{}, err
	}
	switch items, next, err := l.Page(parsed, reply.Header, reply.Body); {
	case err != nil || next == nil:
		return paging.Page{Items: items}, err
	case !httpapi.SameOrigin(parsed, next):
		return paging.Page{}, httpapi.ErrOtherAddress
	default:
		return paging.Page{Items: items, Next: next.String()}, nil
	}
}

func (l platformList) call(ctx context.Context, address string) (httpapi.ListPage, error) {
	if l.limiter.Wait(ctx) != nil {
		return httpapi.ListPage{}, context.DeadlineExceeded
	}
	switch reply, failure := httpapi.ReadList(ctx, l.caller, l.api, address); {
	case failure == nil:
		return reply, nil
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case failure.Outcome == run.Failed, failure.Outcome == run.Auth, failure.Status/100 == 3:
		return reply, phrase.New("reconcile.list_refused").Because(failure.Reason)
	default:
		return reply, &paging.TemporaryError{Reason: failure.Reason, Throttled: failure.Outcome == run.Wait, After: failure.RetryAfter}
	}
}
