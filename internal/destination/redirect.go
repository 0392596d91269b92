package destination

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const maxRedirects = 3

// follow reads the reply behind a 302 or 303, for `redirect: get`. By then an Apps Script has run, so only
// a 2xx counts as its reply: no other status there says anything about the write.
func (c *Client) follow(ctx context.Context, r *Request, a *answer) (*answer, error) {
	from := r.URL
	for hops := 0; a.status == http.StatusFound || a.status == http.StatusSeeOther; hops++ {
		next, err := location(from, a)
		switch {
		case err != nil:
			return nil, err
		case hops == maxRedirects:
			return nil, fmt.Errorf("it redirects more than %d times", maxRedirects)
		}
		read := &Request{Method: http.MethodGet, URL: next, Header: http.Header{}}
		if r.Lookup {
			read.askAfresh()
		}
		var lost *silence
		if a, lost = c.exchange(ctx, read, Credential{}); lost != nil {
			return nil, describe(lost.cause)
		}
		if from = next; a.status >= http.StatusBadRequest {
			return nil, fmt.Errorf("its address answered %d", a.status)
		}
	}
	// Google shows its sign-in page, and a script's uncaught error, with a 200.
	if a.successful() && !a.isJSON && strings.HasPrefix(a.header.Get("Content-Type"), "text/html") {
		return nil, errors.New("it is a web page; check that the script is deployed for anyone and returns JSON")
	}
	return a, nil
}

func location(from string, a *answer) (string, error) {
	base, _ := url.Parse(from) // it has just been called
	target := a.header.Get("Location")
	next, err := base.Parse(target)
	if err != nil || target == "" || next.Scheme != "https" && next.Scheme != base.Scheme {
		return "", errors.New("the redirect names no address that is as safe as the destination's")
	}
	return next.String(), nil
}
