package platform

import (
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

// storefront describes the commonest habit: the body's HMAC-SHA256 in base64, the topic and perhaps
// a delivery id, each in a header.
type storefront struct {
	signature, topic, delivery, store string
	// test is the header that marks what the platform's test button sends.
	test      string
	failure   func(body []byte) error
	handshake func(*config.Source, Request) (HandshakeReply, bool)
}

func (f storefront) platform() platform {
	return platform{
		headers:     []string{f.topic, f.delivery, f.test},
		storeHeader: f.store,
		failure:     f.failure,
		handshake:   f.handshake,
		presented:   func(_ *config.Source, r Request) []string { return []string{r.Header.Get(f.signature)} },
		expected: func(_ *config.Source, secret string, r Request) []string {
			return []string{base64Of(mac(secret, r.Body))}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			if mark := strings.ToLower(r.Header.Get(f.test)); mark != "" && mark != "false" && mark != "0" {
				return config.TestEvent, r.Header.Get(f.delivery)
			}
			return r.Header.Get(f.topic), r.Header.Get(f.delivery)
		},
		sign: func(_ *config.Source, secret string, e Event, _ time.Time, r *Request) {
			r.Header.Set(f.signature, base64Of(mac(secret, r.Body)))
			r.Header.Set(f.topic, e.Type)
			if f.delivery != "" && e.Delivery != "" {
				r.Header.Set(f.delivery, e.Delivery)
			}
		},
	}
}
