package config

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

// minSuspect is the shortest text that is hidden on suspicion alone. Hiding the 1 of ?v=1 would garble every reply.
const minSuspect = 6

var (
	harmlessHeader = regexp.MustCompile(
		`(?i)^(accept.*|content-.*|user-agent|cache-control|prefer|origin|referer|retailer|x-requested-with|.*-version)$`)
)

// vault gathers the credentials of a Config that has no problems.
type vault struct {
	*loader
	found map[string]bool
}

// secrets lists the longest first, so that replacing them in order leaves no part of one behind.
func (l *loader) secrets() []string {
	v := vault{l, map[string]bool{}}
	plainURLs := map[*Secret]bool{}
	l.walk(l.config, func(field any) {
		switch field := field.(type) {
		case *Destination:
			plainURLs[&field.URL] = field.Driver.Spec().PlainURL
			for name, value := range field.Headers {
				v.header(name, string(value))
			}
			v.headerVariables(&field.Headers)
		case *Secret:
			v.secret(field, plainURLs[field])
		case *Shop:
			v.variables(l.Places[&field.Vars].Value)
		case *Login:
			v.variables(l.Places[&field.Body].Value)
			v.named("", field.Body.Value)
		case *OAuth2:
			v.variables(l.Places[&field.Params].Value)
			if field.Auth == "basic" {
				pair := url.QueryEscape(field.ClientID) + ":" + url.QueryEscape(string(field.ClientSecret))
				v.add(base64.StdEncoding.EncodeToString([]byte(pair)))
			}
		case *Step:
			v.step(field)
		}
	})
	return slices.SortedFunc(maps.Keys(v.found), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b))
	})
}

func (v vault) add(texts ...string) {
	for _, text := range texts {
		if text != "" {
			v.found[text] = true
		}
	}
}

func (v vault) suspect(texts ...string) {
	v.add(slices.DeleteFunc(texts, func(text string) bool { return len(text) < minSuspect })...)
}

// secret adds a field. Of a plain URL it adds only parts, so that an error can still say which host failed.
func (v vault) secret(field *Secret, plainURL bool) {
	text := string(*field)
	if !plainURL {
		v.add(text)
	}
	if !strings.Contains(text, "://") {
		return
	}
	for address := range strings.SplitSeq(strings.ReplaceAll(text, ",nats://", " nats://"), " ") {
		if u, err := url.Parse(address); err == nil {
			v.url(u, v.Places[field].Value, plainURL)
		}
	}
}

func (v vault) url(u *url.URL, written *decode.Node, plain bool) {
	if password, has := u.User.Password(); has {
		v.add(password, u.User.String(), base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
		v.suspect(u.User.Username())
	} else {
		v.add(u.User.Username())
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		name, raw, _ := strings.Cut(pair, "=")
		decoded, _ := url.QueryUnescape(raw)
		v.named(name, []any{raw, decoded})
		v.suspect(raw, decoded)
	}
	if !plain {
		v.suspect(u.Path, u.EscapedPath())
	}
	origin := u.Scheme + "://" + u.Host
	for _, variable := range v.Variables(written) {
		if !strings.Contains(origin+"/", variable) {
			v.suspect(variable, strings.TrimPrefix(variable, origin))
		}
	}
}

func (v vault) header(name, value string) {
	_, withoutScheme, _ := strings.Cut(value, " ")
	if decode.IsCredentialName(name) {
		v.add(value, withoutScheme)
	} else if !harmlessHeader.MatchString(name) {
		v.suspect(value, withoutScheme)
	}
}

func (v vault) headerVariables(headers any) {
	if !v.written(headers) {
		return
	}
	for _, header := range v.Places[headers].Value.Entries {
		if !harmlessHeader.MatchString(header.Key) {
			v.variables(header.Value)
		}
	}
}

func (v vault) step(s *Step) {
	v.headerVariables(&s.Headers)
	for name, template := range s.Headers {
		if text := template.String(); decode.IsCredentialName(name) && !strings.Contains(text, `\(`) {
			v.header(name, text)
		}
	}
	for name, value := range v.Variables(v.Places[s].Value) {
		v.named(name, value)
	}
}

// named adds the texts whose name says that they are credentials.
func (v vault) named(name string, value any) {
	switch value := value.(type) {
	case string:
		if decode.IsCredentialName(name) {
			v.add(value)
		}
	case []any:
		for _, item := range value {
			v.named(name, item)
		}
	case map[string]any:
		for key, item := range value {
			v.named(key, item)
		}
	}
}

// variables adds whatever came into a value from the environment.
func (v vault) variables(n *decode.Node) {
	for name, value := range v.Variables(n) {
		v.named(name, value)
		v.suspect(value)
	}
}
