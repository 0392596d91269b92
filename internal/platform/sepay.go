package platform

import (
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const (
	sepaySignature = "X-SePay-Signature"
	sepayTimestamp = "X-SePay-Timestamp"
)

// sepay signs, or shows an API key. It resends for five hours, perhaps with the first timestamp,
// so the age of that is not checked.
var sepay = platform{
	headers: []string{sepayTimestamp},
	presented: func(_ *config.Source, r Request) []string {
		return []string{
			strings.ToLower(after("sha256=", r.Header.Get(sepaySignature))), after("Apikey ", r.Header.Get("Authorization")),
		}
	},
	expected: func(_ *config.Source, secret string, r Request) []string {
		return []string{timedSignature(secret, r.Header.Get(sepayTimestamp), r.Body), secret}
	},
	name: func(_ *config.Source, r Request) (string, string) {
		body := r.decoded()
		return textAt(body, "transferType"), textAt(body, "id")
	},
	sign: func(_ *config.Source, secret string, _ Event, now time.Time, r *Request) {
		r.Header.Set(sepayTimestamp, unix(now))
		r.Header.Set(sepaySignature, "sha256="+timedSignature(secret, unix(now), r.Body))
	},
	fromStore: storeAt("accountNumber", "subAccount"),
	answers:   Answers{Receipt: map[string]any{"success": true}},
}
