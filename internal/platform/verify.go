package platform

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const (
	contentType = "Content-Type"

	maxProofs = 16  // a sender that is rotating its secret offers two
	maxFact   = 256 // bytes kept of a header, an event's type or a delivery's id
	tolerance = 5 * time.Minute
)

// Why a request is refused. Neither says anything about the secrets.
var (
	ErrUnsigned = errors.New("the request has no signature or token where this platform puts one")
	ErrMismatch = errors.New("the signature or token matches none of the source's secrets")
)

// A RedactedRequest is all of a request that is needed to verify it, now or later. It is safe to store:
// each signature or token is reduced to a salted hash.
type RedactedRequest struct {
	Header http.Header
	Body   []byte
	Salt   string
	Proofs []string
}

// Redact takes the credentials out of a request.
func Redact(s *config.Source, r Request) RedactedRequest {
	p := Of(s).webhook
	c := RedactedRequest{Header: http.Header{}, Body: r.Body, Salt: rand.Text()}
	for _, name := range append([]string{contentType, p.store.header, p.testHeader}, p.headers...) {
		if value := r.Header.Get(name); value != "" {
			c.Header.Set(name, fact(value))
		}
	}
	if p.derived != nil {
		name, value := p.derived(r)
		c.Header.Set(name, fact(value))
	}
	for _, proof := range p.presented(s, r) {
		if proof != "" && len(c.Proofs) < maxProofs {
			c.Proofs = append(c.Proofs, c.seal(proof))
		}
	}
	if p.redact != nil {
		c.Body = p.redact(s, r)
	}
	return c
}

func (c RedactedRequest) seal(proof string) string { return hexOf(mac(c.Salt, []byte(proof))) }

func (c RedactedRequest) request() Request { return Request{Header: c.Header, Body: c.Body} }

// Verify returns the claim's event if any of the source's secrets proves it, and it is for the source's store.
// It does not check its age.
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
			delivery = c.Salt // each stands for another record, so none may be dropped as a copy
		}
		return Event{fact(eventType), fact(delivery), c.Header.Get(contentType), r.Body}, nil
	}
	return Event{}, ErrMismatch
}

func (c RedactedRequest) offers(expected []string) (found bool) {
	for _, proof := range expected {
		sealed := c.seal(proof)
		for _, offered := range c.Proofs {
			found = same(offered, sealed) || found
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
		return errors.New("the signed timestamp is not a Unix time in seconds")
	}
	if skew := now.Sub(time.Unix(seconds, 0)).Abs(); skew > tolerance {
		return fmt.Errorf("clock skew: the signed timestamp is %s from this server's time, and %s is allowed; "+
			"check both clocks", skew.Round(time.Second), tolerance)
	}
	return nil
}

// same compares in a time that depends on neither text's content nor on whether their lengths agree.
func same(a, b string) bool { return subtle.ConstantTimeCompare(digest(a), digest(b)) == 1 }

func fact(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxFact)], "?") }
