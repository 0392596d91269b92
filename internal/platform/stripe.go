package platform

import (
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const (
	stripeSignature = "Stripe-Signature"
	// stripeTime is no header of Stripe's. It keeps the signed time apart from the signatures beside it.
	stripeTime = "Stripe-Signature-Time"
)

var stripe = platform{
	derived: func(r Request) (name, value string) {
		return stripeTime, append(stripeParts(r, "t="), "")[0]
	},
	presented: func(_ *config.Source, r Request) []string { return stripeParts(r, "v1=") },
	expected: func(_ *config.Source, secret string, r Request) []string {
		return []string{timedSignature(secret, r.Header.Get(stripeTime), r.Body)}
	},
	signedAt: func(r Request) string { return r.Header.Get(stripeTime) },
	name: func(_ *config.Source, r Request) (string, string) {
		body := r.decoded()
		return textAt(body, "type"), textAt(body, "id")
	},
	fromStore: storeAt("account"),
	sign: func(_ *config.Source, secret string, _ Event, now time.Time, r *Request) {
		r.Header.Set(stripeSignature, "t="+unix(now)+",v1="+timedSignature(secret, unix(now), r.Body))
	},
}

func stripeParts(r Request, label string) []string {
	return labelled(label, strings.Split(r.Header.Get(stripeSignature), ","))
}
