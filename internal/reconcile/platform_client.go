package reconcile

import (
	"context"
	"errors"
	"net/url"
	"time"

	"golang.org/x/time/rate"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/drivers"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	callTimeout = time.Minute
	// burst is a quarter of the smallest bucket that a platform has.
	burst = 10
)

// A platformClient reads one platform's pages, at the platform's pace.
type platformClient struct {
	preset
	caller  *destination.Client
	api     destination.ListAPI
	limiter *rate.Limiter
}

func newPlatformClient(caller *destination.Client, f flow.Flow, p preset) *platformClient {
	to := &config.Destination{
		ID:   "_sources." + f.Shop.ID() + "." + f.On.Source, // under which its token is shared
		Type: "http", Driver: drivers.All[0], Headers: p.headers, OAuth2: p.grant,
	}
	to.Timeout.Duration, to.MaxWait.Duration = callTimeout, dailyWithin
	return &platformClient{
		preset: p, caller: caller, api: destination.ListAPI{Destination: to, TokenHeader: p.tokenHeader},
		limiter: rate.NewLimiter(rate.Every(p.pace), burst),
	}
}

func (c *platformClient) fetch(ctx context.Context, address string) (page, error) {
	r, err := c.get(ctx, address)
	if err != nil {
		return page{}, err
	}
	list, isList := r.body, false
	if c.list != "" {
		list = field(r.body, c.list)
	}
	if r.items, isList = list.([]any); !isList {
		return page{}, errors.New("the reply holds no list of orders; check the source's `api`")
	}
	switch next, err := c.next(r); {
	case err != nil || next == nil:
		return page{items: r.items}, err
	case !destination.SameOrigin(r.url, next):
		return page{}, destination.ErrOtherAddress
	default:
		return page{r.items, next.String()}, nil
	}
}

func (c *platformClient) get(ctx context.Context, address string) (reply, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return reply{}, errors.New("`api.url` is not a URL")
	}
	if c.limiter.Wait(ctx) != nil {
		return reply{}, context.DeadlineExceeded
	}
	got, failure := c.caller.ReadList(ctx, c.api, address)
	switch {
	case failure == nil:
		return reply{url: parsed, header: got.Header, body: got.Body}, nil
	case ctx.Err() != nil:
		return reply{}, ctx.Err()
	case failure.Outcome == run.Failed, failure.Outcome == run.Auth, failure.Status/100 == 3:
		return reply{}, phrase.New("reconcile.list_refused").Because(failure.Reason)
	}
	return reply{}, &setback{reason: failure.Reason.String(), throttled: failure.Outcome == run.Wait, after: failure.RetryAfter}
}
