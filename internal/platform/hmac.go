package platform

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"hash"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

var algorithms = map[string]func() hash.Hash{"sha1": sha1.New, "sha256": sha256.New, "sha512": sha512.New}

// anyHMAC is a sender that signs the body in the way that the source describes.
var anyHMAC = Platform{
	Name: "hmac",
	config: config.Platform{
		Keys: config.Keys{Optional: []string{"prefix", "algorithm", "encoding", "event", "records"}, Required: []string{"header"}},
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
	signature := sum(hmac.New(algorithms[s.Algorithm], []byte(secret)), body)
	if s.Encoding == "hex" {
		return hexOf(signature)
	}
	return base64Of(signature)
}

func prefix(s *config.Source, usual string) string {
	if s.Prefix != nil {
		return *s.Prefix
	}
	return usual
}
