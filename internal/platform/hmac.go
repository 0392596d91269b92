package platform

import (
	"cmp"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// anyHMAC is a sender that signs the body in the way that the source describes.
var anyHMAC = Platform{
	Name: "hmac",
	config: config.Platform{
		Keys: config.Keys{Optional: []string{"prefix", "algorithm", "encoding", "event", "records", "reveal"}, Required: []string{"header"}},
		SetDefaults: func(s *config.Source) {
			s.Algorithm, s.Encoding = cmp.Or(s.Algorithm, "sha256"), cmp.Or(s.Encoding, "hex")
		},
		EventsOptional: true,
	},
	webhook: webhook{
		presented: func(s *config.Source, r Request) []string {
			signature := afterPrefix(prefix(s, ""), r.Header.Get(s.Header))
			if s.Encoding == "hex" {
				signature = strings.ToLower(signature)
			}
			return []string{signature}
		},
		expected: func(s *config.Source, secret string, r Request) []string {
			return []string{describedSignature(s, secret, r.Body)}
		},
		sign: func(s *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Header.Set(s.Header, prefix(s, "")+describedSignature(s, secret, r.Body))
		},
		name:  nameByExpression,
		split: splitByExpression,
	},
	Answers: Answers{Waits: true},
	Starter: genericStarter("header: X-Signature   # the body's HMAC-SHA256, in hex", "event: .type"),
}

func describedSignature(s *config.Source, secret string, body []byte) string {
	return config.HMAC(s.Algorithm, s.Encoding, secret, body)
}

func prefix(s *config.Source, usual string) string {
	if s.Prefix != nil {
		return *s.Prefix
	}
	return usual
}
