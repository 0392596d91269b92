package platform

import (
	"bytes"
	"net/url"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

const (
	secretMark = "[secret]"
	// minRedacted keeps a token such as "test" from being mistaken for data.
	minRedacted = 8
)

// token is a sender that sends the secret itself.
var token = Platform{
	Name:   "token",
	config: config.Platform{Keys: config.Keys{Optional: []string{"header", "query", "prefix", "event", "records", "reveal"}}, EventsOptional: true},
	webhook: webhook{
		presented: tokensIn,
		expected:  func(_ *config.Source, secret string, _ Request) []string { return []string{secret} },
		redact:    withoutToken,
		sign: func(s *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			if s.Query != "" {
				r.Query = url.Values{s.Query: {prefix(s, "") + secret}}.Encode()
				return
			}
			header, prefix := tokenPlace(s)
			r.Header.Set(header, prefix+secret)
		},
		name:  nameByExpression,
		split: splitByExpression,
	},
	Answers: Answers{Waits: true},
	Starter: genericStarter("event: .type          # the sender adds the header Authorization: Bearer SECRET"),
}

func tokenPlace(s *config.Source) (header, before string) {
	if s.Header == "" || strings.EqualFold(s.Header, "Authorization") {
		return "Authorization", prefix(s, "Bearer ")
	}
	return s.Header, prefix(s, "")
}

func tokensIn(s *config.Source, r Request) (tokens []string) {
	if s.Query == "" {
		header, prefix := tokenPlace(s)
		return []string{afterPrefix(prefix, r.Header.Get(header))}
	}
	// A secret that was pasted into a URL unescaped may hold a + or a %, so it is also tried as it was sent.
	for pair := range strings.SplitSeq(r.Query, "&") {
		if asSent, has := strings.CutPrefix(pair, s.Query+"="); has {
			tokens = []string{afterPrefix(prefix(s, ""), asSent)}
		}
	}
	return append(tokens, afterPrefix(prefix(s, ""), r.parameters().Get(s.Query)))
}

// withoutToken blanks the JSON strings and form values in which a script repeats its token.
func withoutToken(s *config.Source, r Request) []byte {
	body, tokens := r.Body, tokensIn(s, r)
	for _, secret := range s.Secrets {
		tokens = append(tokens, string(secret))
	}
	for _, text := range tokens {
		if len(text) >= minRedacted {
			body = bytes.ReplaceAll(body, []byte(expr.Encode(text)), []byte(expr.Encode(secretMark)))
			body = bytes.ReplaceAll(append(body, '&'), []byte("="+url.QueryEscape(text)+"&"), []byte("="+secretMark+"&"))
			body = bytes.ReplaceAll(body[:len(body)-1], []byte("\r\n\r\n"+text+"\r\n"), []byte("\r\n\r\n"+secretMark+"\r\n"))
		}
	}
	return body
}
