package destination

import (
	"net/url"
	"slices"
	"strings"

	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Exchange returns what people may be shown of the request, once exchange.Clean has been over it. It has no header,
// nothing of the destination's own `url`, and nothing that is added at the time of sending, such as a signature.
func (r *Request) Exchange() *pb.Exchange {
	p := r.Preview()
	if p.Sent != nil {
		p = *p.Sent
	}
	x := &pb.Exchange{Method: p.Method, Request: string(p.Body)}
	for name, values := range p.Header {
		if strings.EqualFold(name, "Content-Type") {
			x.Form = strings.Contains(values[0], "x-www-form-urlencoded")
		}
	}
	if DriverOf(r.To).PlainURL {
		x.Path = under(string(r.To.URL), p.URL)
	}
	return x
}

// under returns the path and the query that address adds to base.
func under(base, address string) string {
	b, errBase := url.Parse(base)
	a, errAddress := url.Parse(address)
	if errBase != nil || errAddress != nil {
		return ""
	}
	path := strings.TrimPrefix(a.EscapedPath(), strings.TrimSuffix(b.EscapedPath(), "/"))
	if a.RawQuery == "" {
		return path
	}
	own := b.Query()
	pairs := slices.DeleteFunc(strings.Split(a.RawQuery, "&"), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name) // a driver leaves no broken escape
		return own.Has(name)
	})
	return strings.TrimSuffix(path+"?"+strings.Join(pairs, "&"), "?")
}
