package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/phrase"
)

const maxRedirects = 3

// follow reads the reply behind a 302 or 303, for `redirect: get`. By then an Apps Script has run, so only
// a 2xx counts as its reply: no other status there says anything about the write. It releases each response that it does not return.
func (r *Call) follow(ctx context.Context, c *destination.Client, res *Response) (*Response, error) {
	from := r.URL
	for hops := 0; res.Status == http.StatusFound || res.Status == http.StatusSeeOther; hops++ {
		res.Release()
		next, err := location(from, res)
		switch {
		case err != nil:
			return nil, err
		case hops == maxRedirects:
			return nil, phrase.New("call.many_redirects", "Limit", maxRedirects)
		}
		read := &Call{To: r.To, Method: http.MethodGet, URL: next, Header: http.Header{}}
		if r.isLookup() {
			read.askAfresh()
		}
		var lost *destination.NoReply
		if res, lost = read.Exchange(ctx, c, destination.Credential{}); lost != nil {
			return nil, destination.Describe(lost.Cause)
		}
		if from = next; res.Status >= http.StatusBadRequest {
			res.Release()
			return nil, phrase.New("call.redirect_status", "Status", res.Status)
		}
	}
	// Google shows its sign-in page, and a script's uncaught error, with a 200.
	if res.Successful() && !res.IsJSON && strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") {
		res.Release()
		return nil, phrase.New("call.redirect_page")
	}
	return res, nil
}

func location(from string, res *Response) (string, error) {
	base, _ := url.Parse(from) // it has just been called
	target := res.Header.Get("Location")
	next, err := base.Parse(target)
	if err != nil || target == "" || next.Scheme != "https" && next.Scheme != base.Scheme {
		return "", phrase.New("call.redirect_unsafe")
	}
	return next.String(), nil
}
