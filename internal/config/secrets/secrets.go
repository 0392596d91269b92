// Package secrets decides which parts of a config's URLs, headers and variables are credentials, to be hidden in
// replies, errors and logs.
package secrets

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config/decode"
)

// minPossible is the shortest text that is hidden when it only may be a credential. Hiding the 1 of ?v=1 would
// garble every reply.
const minPossible = 6

var harmlessHeader = regexp.MustCompile(
	`(?i)^(accept.*|content-.*|user-agent|cache-control|prefer|origin|referer|retailer|x-requested-with|.*-version)$`)

// IsHarmlessHeader reports whether a header is known to hold no credential.
func IsHarmlessHeader(name string) bool { return harmlessHeader.MatchString(name) }

// A Set holds the texts to hide.
type Set map[string]bool

// List gives the longest text first, so that replacing them in order leaves no part of one behind.
func (s Set) List() []string {
	return slices.SortedFunc(maps.Keys(s), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
	})
}

// Add adds texts that are known to be credentials.
func (s Set) Add(texts ...string) {
	for _, text := range texts {
		if text != "" {
			s[text] = true
		}
	}
}

// addPossible adds texts that may be credentials, unless they are short.
func (s Set) addPossible(texts ...string) {
	s.Add(slices.DeleteFunc(texts, func(text string) bool { return len(text) < minPossible })...)
}

// AddBasic adds a login as Basic authentication encodes it.
func (s Set) AddBasic(user, password string) {
	s.Add(base64.StdEncoding.EncodeToString([]byte(user + ":" + password)))
}

// AddURLParts adds the parts of the URL, or the list of NATS URLs, that text may be. variables are those that it was
// written with. With showPath the path is left out, so that an error can still say what was called.
func (s Set) AddURLParts(text string, variables map[string]string, showPath bool) {
	if !strings.Contains(text, "://") {
		return
	}
	for address := range strings.SplitSeq(strings.ReplaceAll(text, ",nats://", " nats://"), " ") {
		if u, err := url.Parse(address); err == nil {
			s.addURL(u, variables, showPath)
		}
	}
}

func (s Set) addURL(u *url.URL, variables map[string]string, showPath bool) {
	if password, has := u.User.Password(); has {
		s.Add(password, u.User.String())
		s.AddBasic(u.User.Username(), password)
		s.addPossible(u.User.Username())
	} else {
		s.Add(u.User.Username())
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, raw, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(raw)
		s.AddByName(name, []any{raw, decoded})
		s.addPossible(raw, decoded)
	}
	if !showPath {
		s.addPossible(u.Path, u.EscapedPath())
	}
	origin := u.Scheme + "://" + u.Host
	for _, value := range variables {
		if !strings.Contains(origin+"/", value) {
			s.addPossible(value, strings.TrimPrefix(value, origin))
		}
	}
}

// AddHeader adds a header's value, with and without a scheme such as Bearer.
func (s Set) AddHeader(name, value string) {
	_, withoutScheme, _ := strings.Cut(value, " ")
	if decode.IsCredentialName(name) {
		s.Add(value, withoutScheme)
	} else if !IsHarmlessHeader(name) {
		s.addPossible(value, withoutScheme)
	}
}

// AddByName adds the texts in a JSON value whose name says that they are credentials.
func (s Set) AddByName(name string, value any) {
	switch value := value.(type) {
	case string:
		if decode.IsCredentialName(name) {
			s.Add(value)
		}
	case []any:
		for _, item := range value {
			s.AddByName(name, item)
		}
	case map[string]any:
		for key, item := range value {
			s.AddByName(key, item)
		}
	}
}

// AddVariables adds values that came from the environment or from .env, since any of them may be a credential.
func (s Set) AddVariables(variables map[string]string) {
	for name, value := range variables {
		s.AddByName(name, value)
		s.addPossible(value)
	}
}
