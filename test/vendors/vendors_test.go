// Package vendors checks the presets against the vendors' own Go libraries, in both directions.
package vendors

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkevent "github.com/larksuite/oapi-sdk-go/v3/event"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	stripe "github.com/stripe/stripe-go/v85/webhook"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/platform"
)

const (
	secret = "whsec_bW90LWxhbi1jaGktbW90LWxhbg=="
	body   = `{"header":{"event_type":"paid"},"note":"Đã thanh toán","type":"paid"}`
)

func source(name string) *config.Source {
	return &config.Source{Platform: name, Secrets: []config.Secret{secret}}
}

func signed(name string) platform.Request {
	return platform.Sign(source(name), platform.Event{Body: []byte(body)}, time.Now())
}

// requireAccepted also requires that one flipped bit, in any byte of the body, is refused.
func requireAccepted(t *testing.T, name, sent string, headers map[string]string) {
	t.Helper()
	s, r := source(name), platform.Request{Method: http.MethodPost, Header: http.Header{}, Body: []byte(sent)}
	for header, value := range headers {
		r.Header.Set(header, value)
	}
	claim := platform.Redact(s, r)
	event, err := platform.Verify(s, claim)
	require.NoError(t, err)
	require.NoError(t, platform.CheckAge(s, claim, time.Now()))
	require.Equal(t, []string{"paid", body}, []string{event.Type, string(event.Body)})

	for i := range r.Body {
		r.Body[i] ^= 1
		_, err := platform.Verify(s, platform.Redact(s, r))
		require.ErrorIs(t, err, platform.ErrMismatch, "byte %d", i)
		r.Body[i] ^= 1
	}
}

func TestStandardWebhooks(t *testing.T) {
	library, err := standard.NewWebhook(secret)
	require.NoError(t, err)
	now := time.Now()
	signature, err := library.Sign("msg_1", now, []byte(body))
	require.NoError(t, err)
	requireAccepted(t, "standard-webhooks", body, map[string]string{
		standard.HeaderWebhookID: "msg_1", standard.HeaderWebhookTimestamp: fmt.Sprint(now.Unix()),
		standard.HeaderWebhookSignature: signature,
	})

	ours := signed("standard-webhooks")
	require.NoError(t, library.Verify(ours.Body, ours.Header))
}

func TestStripe(t *testing.T) {
	theirs := stripe.GenerateTestSignedPayload(&stripe.UnsignedPayload{Payload: []byte(body), Secret: secret})
	requireAccepted(t, "stripe", body, map[string]string{"Stripe-Signature": theirs.Header})

	ours := signed("stripe")
	require.NoError(t, stripe.ValidatePayload(ours.Body, ours.Header.Get("Stripe-Signature"), secret))
}

func TestLark(t *testing.T) {
	encrypted, err := larkcore.EncryptedEventMsg(t.Context(), body, secret)
	require.NoError(t, err)
	sent := `{"encrypt":"` + encrypted + `"}`
	requireAccepted(t, "lark", sent, map[string]string{
		larkevent.EventRequestTimestamp: "1800000000", larkevent.EventRequestNonce: "n-1",
		larkevent.EventSignature: larkevent.Signature("1800000000", "n-1", secret, sent),
	})

	ours := signed("lark")
	require.Equal(t, ours.Header.Get(larkevent.EventSignature), larkevent.Signature(
		ours.Header.Get(larkevent.EventRequestTimestamp), ours.Header.Get(larkevent.EventRequestNonce),
		secret, string(ours.Body)))
	var envelope struct{ Encrypt string }
	require.NoError(t, json.Unmarshal(ours.Body, &envelope))
	text, err := larkevent.EventDecrypt(envelope.Encrypt, secret)
	require.NoError(t, err)
	require.Equal(t, body, string(text))
}
