package httpapi

import (
	"maps"
	"net/url"
	"strings"

	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// ErrOtherAddress refuses a link that would take the destination's credentials elsewhere.
var ErrOtherAddress = phrase.New("lookup.next_elsewhere")

// NextPath evaluates a `next` over the reply to r. It returns the next page's path under the destination's URL,
// or "" on the last page.
func (r *Call) NextPath(next *expr.Expr, body any) (string, error) {
	if next == nil {
		return "", nil
	}
	value, err := next.One(body, r.pageScope())
	link, isText := value.(string)
	if changes, isObject := value.(map[string]any); isObject {
		link, isText = "?"+r.queryWith(changes), true
	}
	switch {
	case err != nil:
		return "", destination.InField("next", err)
	case value == nil, value == false, value == "":
		return "", nil
	case !isText:
		return "", phrase.New("lookup.next_type", "Next", next)
	}
	return pathUnder(string(r.To.URL), r.URL, link)
}

// pageScope adds $query, by which an expression over a page knows which one it is.
func (r *Call) pageScope() expr.Scope {
	scope, parameters := r.scope, map[string]any{}
	for name, values := range r.parameters() {
		parameters[name] = values[0]
	}
	scope.Query = parameters
	return scope
}

func (r *Call) parameters() url.Values {
	_, query, _ := strings.Cut(r.URL, "?")
	values, _ := url.ParseQuery(query) // it has been sent, and what cannot be parsed names nothing
	return values
}

// queryWith is the call's query with some parameters changed, or removed by null. It leaves out those of the
// destination's URL, which SetURL adds again.
func (r *Call) queryWith(changes map[string]any) string {
	values := r.parameters()
	if base, err := url.Parse(string(r.To.URL)); err == nil {
		maps.DeleteFunc(values, func(name string, _ []string) bool { return base.Query().Has(name) })
	}
	for name, value := range changes {
		if values.Del(name); value != nil {
			values.Set(name, expr.Text(value))
		}
	}
	return strings.ReplaceAll(values.Encode(), "+", "%20")
}

// pathUnder turns what `next` gave into a path under the destination's URL. A bare query is for the page just read.
func pathUnder(base, current, next string) (string, error) {
	link, err := url.Parse(next)
	if err != nil {
		return "", phrase.New("call.bad_next")
	}
	if link.Scheme == "" && link.Host == "" && link.Path != "" {
		return next, nil
	}
	root, _ := url.Parse(base) // both have just been called
	here, _ := url.Parse(current)
	link = here.ResolveReference(link)
	path, under := strings.CutPrefix(link.EscapedPath(), strings.TrimSuffix(root.EscapedPath(), "/"))
	if !SameOrigin(root, link) || !under || path != "" && path[0] != '/' {
		return "", ErrOtherAddress
	}
	return path + "?" + link.RawQuery, nil
}

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host)
}

// Page returns r as asked at another path, which NextPath gave.
func (r *Call) Page(path string) (destination.Query, error) {
	next := *r
	next.Header, next.later = r.Header.Clone(), true
	return &next, next.SetURL(r.To.URL, path)
}

// nextIsAbsent reports whether the lookup's `next` reads a field that the reply lacks, as a misspelt one does.
func (r *Call) nextIsAbsent(res *Response) bool {
	_, err := r.lookup.Next.HoldsStrictly(res.Body, r.pageScope())
	return err != nil
}
