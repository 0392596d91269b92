package platform

import (
	"crypto/rand"
	"crypto/subtle"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	contentType = "Content-Type"

	maxProofs = 16  // a sender that is rotating its secret offers two
	maxValue  = 256 // bytes kept of a header, an event's type or a delivery's id
	maxSkew   = 5 * time.Minute
)

// Why a request is refused. No reason says anything about the secrets.
var (
	ErrUnsigned = phrase.New("verify.unsigned")
	ErrMismatch = phrase.New("verify.mismatch")

	errBadTimestamp = phrase.New("verify.bad_timestamp")
)

// RefusalReason returns the phrase whose English text was stored with a refused request. A text that has values
// from the request, or that this version does not have, stays as it is. s is nil if the source is gone.
func RefusalReason(s *config.Source, stored string) phrase.Phrase {
	known := []phrase.Phrase{ErrUnsigned, ErrMismatch, errBadTimestamp}
	if s != nil {
		known = append(known, Of(s).webhook.store.mismatch(s))
	}
	if i := slices.IndexFunc(known, func(p phrase.Phrase) bool { return p.String() == stored }); i >= 0 {
		return known[i]
	}
	return phrase.Verbatim(stored)
}

// A RedactedRequest is all of a request that is needed to verify it, now or later. It is safe to store:
// each signature or token is reduced to a salted hash.
type RedactedRequest struct {
	Header http.Header
	Body   []byte
	Salt   string
	// Proofs are the hashes of the signatures and tokens that the request offered.
	Proofs []string
}

// Redact takes the credentials out of a request.
func Redact(s *config.Source, r Request) RedactedRequest {
	p := Of(s).webhook
	c := RedactedRequest{Header: http.Header{}, Body: r.Body, Salt: rand.Text()}
	for _, name := range append([]string{contentType, p.store.header, p.testHeader}, p.headers...) {
		if value := r.Header.Get(name); value != "" {
			c.Header.Set(name, clip(value))
		}
	}
	if p.derived != nil {
		name, value := p.derived(r)
		c.Header.Set(name, clip(value))
	}
	for _, proof := range p.presented(s, r) {
		if proof != "" && len(c.Proofs) < maxProofs {
			c.Proofs = append(c.Proofs, c.hash(proof))
		}
	}
	if p.redact != nil {
		c.Body = p.redact(s, r)
	}
	return c
}

func (c RedactedRequest) hash(proof string) string { return hexOf(mac(c.Salt, []byte(proof))) }

func (c RedactedRequest) request() Request { return Request{Header: c.Header, Body: c.Body} }

// Verify returns the request's event if the request matches any of the source's secrets, and is for the source's
// store. It does not check the request's age.
func Verify(s *config.Source, c RedactedRequest) (Event, error) {
	if len(c.Proofs) == 0 {
		return Event{}, ErrUnsigned
	}
	p, r := Of(s).webhook, c.request()
	for _, secret := range s.Secrets {
		if secret == "" || !c.offers(p.expected(s, string(secret), r)) {
			continue
		}
		if p.open != nil {
			r.Body = p.open(string(secret), r.Body)
		}
		if err := p.store.check(s, r); err != nil {
			return Event{}, err
		}
		eventType, delivery := p.name(s, r)
		if mark := strings.ToLower(r.Header.Get(p.testHeader)); mark != "" && mark != "false" && mark != "0" {
			eventType = config.TestEvent
		}
		if p.failure != nil && p.failure(r.Body) != nil {
			delivery = c.Salt // each failure replaces a different record, so none may be dropped as a duplicate
		}
		return Event{clip(eventType), clip(delivery), c.Header.Get(contentType), r.Body}, nil
	}
	return Event{}, ErrMismatch
}

func (c RedactedRequest) offers(expected []string) (found bool) {
	for _, proof := range expected {
		hashed := c.hash(proof)
		for _, offered := range c.Proofs {
			found = constantTimeEqual(offered, hashed) || found
		}
	}
	return found
}

// CheckAge fails if the platform signs the time of sending and that is more than five minutes from now.
func CheckAge(s *config.Source, c RedactedRequest, now time.Time) error {
	signedAt := Of(s).webhook.signedAt
	if signedAt == nil {
		return nil
	}
	seconds, err := strconv.ParseInt(signedAt(c.request()), 10, 40)
	if err != nil {
		return errBadTimestamp
	}
	if skew := now.Sub(time.Unix(seconds, 0)).Abs(); skew > maxSkew {
		return phrase.New("verify.clock_skew", "Skew", skew.Round(time.Second), "Limit", maxSkew)
	}
	return nil
}

// constantTimeEqual compares in a time that depends on neither text's content nor on whether their lengths agree.
func constantTimeEqual(a, b string) bool {
	return subtle.ConstantTimeCompare(digest(a), digest(b)) == 1
}

// clip makes a value from a request short enough, and valid, for a header of a stored message.
func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxValue)], "?") }
