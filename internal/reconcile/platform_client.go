package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/time/rate"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
)

const (
	callTimeout = time.Minute
	maxPageSize = 32 << 20
	// burst is a quarter of the smallest bucket that a platform has.
	burst = 10
)

// A platformClient reads one platform's pages. Its errors quote neither a URL nor a reply.
type platformClient struct {
	preset
	http    *http.Client
	limiter *rate.Limiter
	token   *oauth2.Token
}

func newPlatformClient(p preset) *platformClient {
	return &platformClient{preset: p, limiter: rate.NewLimiter(rate.Every(p.pace), burst), http: &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment}, Timeout: callTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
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
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return reply{}, errors.New("`api.url` is not a URL")
	}
	request.Header = c.header.Clone()
	request.Header.Set("User-Agent", "Motlan")
	request.Header.Set("Accept", "application/json")
	if err := c.authorize(ctx, request); err != nil {
		return reply{}, err
	}
	if c.limiter.Wait(ctx) != nil {
		return reply{}, context.DeadlineExceeded
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, unanswered(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return reply{}, refused(response)
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxPageSize+1))
	if err != nil {
		return reply{}, unanswered(err)
	}
	if len(data) > maxPageSize {
		return reply{}, fmt.Errorf("the reply is larger than %d MiB", maxPageSize>>20)
	}
	body, err := expr.Decode(data)
	if err != nil {
		return reply{}, fmt.Errorf("the reply cannot be read: %w", err)
	}
	return reply{url: request.URL, header: response.Header, body: body}, nil
}

func (c *platformClient) authorize(ctx context.Context, request *http.Request) (err error) {
	if c.grant == nil {
		return nil
	}
	if !c.token.Valid() {
		c.token, err = c.grant.Token(context.WithValue(ctx, oauth2.HTTPClient, c.http))
	}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		return fmt.Errorf("asked for a token, %w", refused(refusal.Response))
	} else if err != nil {
		return fmt.Errorf("asked for a token, %w", unanswered(err))
	}
	c.token.SetAuthHeader(request)
	return nil
}

func unanswered(err error) error {
	if network, ok := errors.AsType[*net.OpError](err); ok {
		return &setback{reason: "the platform gave no answer: " + network.Err.Error()}
	}
	return &setback{reason: "the platform gave no usable answer"}
}

func refused(response *http.Response) error {
	status := response.StatusCode
	reason := fmt.Sprint("the platform answered ", status)
	if status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status/100 == 5 {
		return &setback{reason, status == http.StatusTooManyRequests, destination.RetryAfter(response.Header, time.Now())}
	}
	return errors.New(reason + "; check the credentials and the url under the source's `api`")
}
