package destination

import (
	"context"
	"net/http"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
)

// maxListPage holds 250 orders of a hundred lines each.
const maxListPage = 32 << 20

// A ListAPI is a platform's API, from which lists of orders are read.
type ListAPI struct {
	*config.Destination
	// TokenHeader, if set, carries the OAuth2 token by itself, in place of Authorization.
	TokenHeader string
}

// A ListPage is a reply that was judged a success, as a read's is.
type ListPage struct {
	Header http.Header
	Body   any
}

// ReadList gets the page at an address, with a new token if the first is refused.
// A Reply says why there is no page. It quotes none of one, since a page is full of personal data.
func (c *Client) ReadList(ctx context.Context, api ListAPI, address string) (ListPage, *run.Reply) {
	for renewed := false; ; renewed = true {
		credential, refusal := c.Credential(ctx, api.Destination)
		if refusal != nil {
			return ListPage{}, refusal
		}
		page, failure := c.readListPage(ctx, api, address, credential)
		if failure == nil || failure.Outcome != run.Auth || !c.Expire(ctx, api.Destination, credential) || renewed {
			return page, failure
		}
	}
}

func (c *Client) readListPage(ctx context.Context, api ListAPI, address string, with Credential) (ListPage, *run.Reply) {
	r := newRequest(api.Destination, expr.Scope{}, nil)
	r.Method, r.URL, r.reads, r.replyLimit = http.MethodGet, address, true, maxListPage
	r.Header.Set("Accept", "application/json")
	for name, value := range api.Headers {
		r.Header.Set(name, oneLine(string(value)))
	}
	if api.TokenHeader != "" {
		with.header, with.value = api.TokenHeader, config.Secret(with.token())
	}
	ctx, cancel := context.WithTimeout(ctx, api.Timeout.Duration)
	defer cancel()
	a, lost := c.exchange(ctx, r, with)
	if lost != nil {
		return ListPage{}, new(lost.reply(false))
	}
	after := RetryAfter(a.header, c.now())
	v := r.judgeStatus(a, after)
	if v.outcome == run.OK && a.unread != nil {
		v = unreadable(a.unread)
	} else if said := complaintIn(a, true); v.outcome == run.OK && said != (complaint{}) {
		v.outcome, v.why = said.outcome, but(said.sign)
	}
	if v.outcome != run.OK {
		return ListPage{}, &run.Reply{Outcome: v.outcome, Status: a.status, RetryAfter: after, Reason: a.reason(v.why, nil, nil)}
	}
	return ListPage{a.header, a.body}, nil
}
