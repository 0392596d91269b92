package httpapi

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const maxURL = 64 << 10

var (
	// An escape that is already one, or a character that a URL may not hold.
	escapeOrUnsafe = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[^A-Za-z0-9\-._~!$&'()*+,;=:@/?\[\]]`)
	dotSegment     = regexp.MustCompile(`(?i)/(\.|%2e){1,2}(/|$)`)
)

// target renders a `path`, with the parameters of a `query` after its own.
func (r *Call) target(path *expr.Template, query *expr.Body) (string, error) {
	escape := urlHole
	if r.isLookup() {
		escape = lookupHole
	}
	target, err := destination.Render("path", path, r.scope, escape)
	if err != nil || query == nil {
		return target, err
	}
	fields, err := r.fieldsOf(query)
	if err != nil || len(fields) == 0 {
		return target, destination.InField("query", err)
	}
	if i := slices.IndexFunc(fields, func(f field) bool { return f.value == nil }); i >= 0 {
		return "", destination.InField("query", phrase.New("request.null_in_query", "Name", fields[i].name))
	}
	segments, typed, _ := strings.Cut(target, "?")
	if typed != "" {
		typed = strings.TrimSuffix(typed, "&") + "&"
	}
	return segments + "?" + typed + encodeFields(fields, destination.PercentEncode), nil
}

func lookupHole(soFar string, value any) (string, error) {
	if isBlank(value) {
		return "", phrase.New("request.empty_lookup_hole")
	}
	return urlHole(soFar, value)
}

// isBlank reports whether a value gives a lookup nothing to ask by: null, text with nothing to see, a list that is
// empty or has such an item, or an object with nothing else in it.
func isBlank(value any) bool {
	switch value := value.(type) {
	case string:
		return !strings.ContainsFunc(value, func(c rune) bool { return !unicode.In(c, unicode.White_Space, unicode.Cf) })
	case []any:
		return len(value) == 0 || slices.ContainsFunc(value, isBlank)
	case map[string]any:
		for _, field := range value {
			if !isBlank(field) {
				return false
			}
		}
		return true
	}
	return value == nil
}

// urlHole escapes a value so that it stays inside one path segment, or one name or value of the query.
func urlHole(soFar string, value any) (string, error) {
	text := expr.Text(value)
	switch _, isList := value.([]any); {
	case value == nil:
		return "", phrase.New("request.null_hole")
	case isList:
		return "", phrase.New("request.list_hole")
	case text == "" && !strings.Contains(soFar, "?"):
		return "", phrase.New("request.empty_segment")
	case text != "" && strings.Contains(soFar[max(len(soFar)-2, 0):], "%"):
		// After a literal %, as in ?like=%\(.name), the value must not complete an escape.
		return fmt.Sprintf("%%%02X", text[0]) + destination.PercentEncode(text[1:]), nil
	}
	return destination.PercentEncode(text), nil
}

// escapeLiteral escapes what people type into a URL, such as spaces and Vietnamese, and leaves its structure.
func escapeLiteral(text string) string {
	return escapeOrUnsafe.ReplaceAllStringFunc(text, func(match string) string {
		if len(match) == 3 && match[0] == '%' {
			return match
		}
		return destination.PercentEncode(match)
	})
}

// SetURL sets the URL to base with target's path and query added. The host comes from base alone.
func (r *Call) SetURL(base config.Secret, target string) error {
	u, err := url.Parse(string(base))
	if err != nil {
		return phrase.New("call.bad_url") // err would quote it
	}
	path, query, _ := strings.Cut(escapeLiteral(target), "?")
	if path == "" {
		path = u.EscapedPath()
	} else {
		path = strings.TrimSuffix(u.EscapedPath(), "/") + "/" + strings.TrimPrefix(path, "/")
	}
	if dotSegment.MatchString(path) {
		return phrase.New("call.dot_segment")
	}
	if u.RawQuery != "" {
		query = strings.TrimSuffix(escapeLiteral(u.RawQuery)+"&"+query, "&")
	}
	r.URL = (&url.URL{Scheme: u.Scheme, Host: u.Host}).String() + path
	if query != "" {
		r.URL += "?" + query
	}
	if len(r.URL) > maxURL {
		return phrase.New("call.long_url", "KiB", maxURL>>10)
	}
	if u.User != nil {
		password, _ := u.User.Password()
		r.Header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
	}
	return nil
}
