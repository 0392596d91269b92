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
	config: config.Platform{Keys: config.Keys{Optional: []string{"header", "prefix", "event", "records"}}, EventsOptional: true},
	webhook: webhook{
		presented: func(s *config.Source, r Request) []string { return []string{tokenIn(s, r)} },
		expected:  func(_ *config.Source, secret string, _ Request) []string { return []string{secret} },
		redact:    withoutToken,
		sign: func(s *config.Source, secret string, _ Event, _ time.Time, r *Request) {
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

func tokenIn(s *config.Source, r Request) string {
	header, prefix := tokenPlace(s)
	return afterPrefix(prefix, r.Header.Get(header))
}

// withoutToken blanks the JSON strings and form values in which a script repeats its token.
func withoutToken(s *config.Source, r Request) []byte {
	body := r.Body
	for _, secret := range append([]config.Secret{config.Secret(tokenIn(s, r))}, s.Secrets...) {
		if text := string(secret); len(text) >= minRedacted {
			body = bytes.ReplaceAll(body, []byte(expr.Encode(text)), []byte(expr.Encode(secretMark)))
			body = bytes.ReplaceAll(append(body, '&'), []byte("="+url.QueryEscape(text)+"&"), []byte("="+secretMark+"&"))
			body = bytes.ReplaceAll(body[:len(body)-1], []byte("\r\n\r\n"+text+"\r\n"), []byte("\r\n\r\n"+secretMark+"\r\n"))
		}
	}
	return body
}
