package platform

import (
	"cmp"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// standardWebhooks lists no events, since each sender has its own.
var standardWebhooks = Platform{
	Name: "standard-webhooks",
	webhook: webhook{
		headers: []string{"Webhook-Id", "Webhook-Timestamp", "Svix-Id", "Svix-Timestamp"},
		presented: func(_ *config.Source, r Request) []string {
			return labelled("v1,", strings.Fields(standardHeader(r, "Signature")))
		},
		expected: func(_ *config.Source, secret string, r Request) (signatures []string) {
			for _, key := range standardKeys(secret) {
				signatures = append(signatures, standardSignature(key, r))
			}
			return signatures
		},
		signedAt: func(r Request) string { return standardHeader(r, "Timestamp") },
		name: func(_ *config.Source, r Request) (string, string) {
			return textAt(r.decoded(), "type"), standardHeader(r, "Id")
		},
		sign: func(_ *config.Source, secret string, e Event, now time.Time, r *Request) {
			r.Header.Set("Webhook-Id", deliveryOf(e))
			r.Header.Set("Webhook-Timestamp", unixText(now))
			r.Header.Set("Webhook-Signature", "v1,"+standardSignature(standardKeys(secret)[0], *r))
		},
	},
	Starter: genericStarter(),
}

func standardHeader(r Request, name string) string {
	return cmp.Or(r.Header.Get("Webhook-"+name), r.Header.Get("Svix-"+name))
}

// standardKeys gives the key of the specification first, and then the text that some senders use as it is.
func standardKeys(secret string) []string {
	return append(decodedKey(strings.TrimPrefix(secret, "whsec_")), secret)
}

func standardSignature(key string, r Request) string {
	return base64Of(mac(key, []byte(standardHeader(r, "Id")+"."+standardHeader(r, "Timestamp")+"."), r.Body))
}
