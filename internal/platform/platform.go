// Package platform knows how each platform signs, names and batches its webhooks. It does no I/O.
//
// A request becomes a RedactedRequest, which holds no credential; a RedactedRequest that verifies becomes an Event;
// and an Event splits into Records. To add a platform, describe it in a file of its own and list it
// here and in config.Platforms.
package platform

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
)

var platforms = map[string]platform{
	"haravan": haravan, "sapo": sapo, "kiotviet": kiotviet, "misa": misa, "lark": lark, "zalo": zalo, "sepay": sepay,
	"shopify": shopify, "woocommerce": woocommerce, "stripe": stripe, "github": github,
	"standard-webhooks": standardWebhooks, "hmac": anyHMAC, "token": token,
}

// Names lists the platforms in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(platforms)) }

// A platform is one sender's habits. Only presented, expected, name and sign are required.
type platform struct {
	// headers lists those that the other functions read from a RedactedRequest. None may carry a proof.
	headers []string
	// derived returns one more, for a fact that shares its header with a proof.
	derived func(Request) (name, value string)
	// presented returns the signatures or tokens that a request offers.
	presented func(*config.Source, Request) []string
	// expected returns those that a sender who knows secret might offer.
	expected func(s *config.Source, secret string, r Request) []string
	// redact returns the body without the credential that travels in it.
	redact func(*config.Source, Request) []byte
	// open returns the readable form of a verified body.
	open func(secret string, body []byte) []byte
	// signedAt returns a signed Unix time that must be recent.
	signedAt func(Request) string
	// name returns the event's type and the delivery's id.
	name func(*config.Source, Request) (eventType, delivery string)
	// storeHeader names the store that a request is for. Where the body does, fromStore says whether it is our own.
	storeHeader string
	fromStore   func(body any, own func(store string) bool) bool
	// failure returns the error that a body is, if the platform sends one in place of a record.
	failure func(body []byte) error
	// split finds the records in a decoded body. Without it, the body is the record.
	split func(s *config.Source, eventType string, body any) ([]Record, error)
	// handshake answers a request that only tests the URL.
	handshake func(*config.Source, Request) (HandshakeReply, bool)
	// sign turns r, which holds the event's body, into what the platform would send.
	sign func(s *config.Source, secret string, e Event, now time.Time, r *Request)

	answers Answers
}

// A Request is what a platform sent.
type Request struct {
	Method string
	Query  url.Values
	Header http.Header
	Body   []byte
}

// An Event is what is kept of a verified request.
type Event struct {
	// Type and Delivery are the platform's name for the event and its id for the delivery, where it gives them.
	Type, Delivery string
	ContentType    string
	Body           []byte
}

// Sign builds the request by which the source's platform would deliver e, under the source's first secret.
// Where a platform names the event in the body, e.Type is not used.
func Sign(s *config.Source, e Event, now time.Time) Request {
	r := Request{Method: http.MethodPost, Header: http.Header{contentType: {"application/json"}}, Body: e.Body}
	if e.ContentType != "" {
		r.Header.Set(contentType, e.ContentType)
	}
	p := platforms[s.Platform]
	if p.storeHeader != "" && s.Store != "" {
		r.Header.Set(p.storeHeader, s.Store)
	}
	p.sign(s, string(s.Secrets[0]), e, now, &r)
	return r
}

// deliveryOf is for a platform that always sends an id. One made from the body keeps a second Sign a true resend.
func deliveryOf(e Event) string { return cmp.Or(e.Delivery, hexOf(digest(string(e.Body))[:16])) }
