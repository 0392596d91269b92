package platform

import (
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	stripeSignature = "Stripe-Signature"
	// stripeTime is no header of Stripe's. It keeps the signed time apart from the signatures beside it.
	stripeTime = "Stripe-Signature-Time"
)

var stripe = Platform{
	Name: "stripe",
	config: config.Platform{
		Events: slices.Concat(
			events("payment_intent.", "succeeded created canceled processing payment_failed requires_action"),
			events("charge.", "succeeded captured failed refunded updated dispute.created"),
			events("checkout.session.", "completed expired async_payment_succeeded async_payment_failed"),
			events("invoice.", "paid created updated finalized voided payment_succeeded payment_failed"),
			events("customer.", "created updated deleted"), events("customer.subscription.", "created updated deleted"),
			events("refund.", "created updated failed"), events("payout.", "paid failed")),
		UniqueIDs: []string{".id", ".data.object.id"},
		Warn:      stripeWarn,
	},
	webhook: webhook{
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
		store: storeInBody("account"),
		sign: func(_ *config.Source, secret string, _ Event, now time.Time, r *Request) {
			r.Header.Set(stripeSignature, "t="+unixText(now)+",v1="+timedSignature(secret, unixText(now), r.Body))
		},
	},
	History: History{
		created: []string{"data.object.created"}, parseTime: unixIn(time.Second), ids: []string{"id", "data.object.id"},
	},
	Order: config.OrderFields{
		Root: []string{"data.object"}, Total: []string{"amount_total", "total", "amount"}, Decimals: stripeDecimals,
		Buyer: []string{"customer_details.name", "billing_details.name", "customer_name"},
		Contacts: []string{
			"customer_details.phone", "billing_details.phone", "customer_details.email", "billing_details.email", "customer_email", "receipt_email",
		},
	},
	Starter: Starter{
		Event: "payment_intent.succeeded", Key: ".data.object.id", Rules: amountRules(".data.object.amount_received"),
		BodyLine: "amount: .data.object.amount_received   # less than .amount after a partial capture",
		Sample: `{
  "id": "evt_999000000000001",
  "type": "payment_intent.succeeded",
  "data": {"object": {"id": "pi_999000000000001", "amount": 380000, "amount_received": 380000, "currency": "vnd"}}
}`,
	},
}

func stripeParts(r Request, label string) []string {
	return labelled(label, strings.Split(r.Header.Get(stripeSignature), ","))
}

// stripeWarn warns of a key that is the event's id. That id is the same on a resend, so the key is not refused.
func stripeWarn(_ *config.Source, flows []*config.Flow, warn config.WarnFunc) {
	for _, f := range flows {
		if !f.PerDelivery && f.KeyReads(".id") {
			warn(f.Key, phrase.New("key.stripe_event"), phrase.New("key.stripe_event_hint"))
		}
	}
}

// stripeDecimals follows Stripe, which gives each amount in the currency's smallest unit.
func stripeDecimals(currency string) int {
	switch currency {
	case "VND", "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	}
	return 2
}
