package platform

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"net/http"
	"regexp"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

const (
	larkHeader    = "X-Lark-Signature"
	larkTimestamp = "X-Lark-Request-Timestamp"
	larkNonce     = "X-Lark-Request-Nonce"
)

// lark's secret is the Encrypt Key, which signs and encrypts, or else the Verification Token in a plain body.
var lark = platform{
	headers: []string{larkTimestamp, larkNonce},
	presented: func(_ *config.Source, r Request) []string {
		if token := larkToken(r.decoded()); token != "" {
			return []string{token}
		}
		return []string{r.Header.Get(larkHeader)}
	},
	expected: func(_ *config.Source, secret string, r Request) []string {
		return []string{larkSignature(secret, r), secret}
	},
	redact: func(_ *config.Source, r Request) []byte { return larkRedact(r) },
	open: func(secret string, body []byte) []byte {
		if text, ok := larkDecrypt(secret, Request{Body: body}.decoded()); ok {
			return larkRedact(Request{Body: text})
		}
		return body
	},
	name: func(_ *config.Source, r Request) (string, string) {
		body := r.decoded()
		return cmp.Or(textAt(body, "header", "event_type"), textAt(body, "event", "type")),
			cmp.Or(textAt(body, "header", "event_id"), textAt(body, "uuid"))
	},
	split: func(_ *config.Source, eventType string, body any) ([]Record, error) {
		if at(body, "encrypt") != nil {
			return nil, errUndecrypted
		}
		return []Record{{Type: eventType, Value: body}}, nil
	},
	fromStore: storeAt("header.tenant_key", "event.tenant_key"),
	handshake: larkHandshake,
	sign: func(_ *config.Source, secret string, e Event, now time.Time, r *Request) {
		r.Body = []byte(expr.Encode(map[string]any{"encrypt": larkEncrypt(secret, r.Body)}))
		r.Header.Set(larkTimestamp, unix(now))
		r.Header.Set(larkNonce, deliveryOf(e))
		r.Header.Set(larkHeader, larkSignature(secret, *r))
	},
}

var errUndecrypted = errors.New("the body is signed, but the Encrypt Key does not decrypt it")

func larkSignature(secret string, r Request) string {
	return hexOf(sum(sha256.New(), []byte(r.Header.Get(larkTimestamp)+r.Header.Get(larkNonce)+secret), r.Body))
}

func larkToken(body any) string {
	return cmp.Or(textAt(body, "header", "token"), textAt(body, "token"))
}

// larkTokenField finds the token in a body that is not whole JSON.
var larkTokenField = regexp.MustCompile(`"token"\s*:\s*"[^"]*"?`)

func larkRedact(r Request) []byte {
	switch body := r.decoded(); {
	case body == nil:
		return larkTokenField.ReplaceAll(r.Body, []byte(`"token":""`))
	case larkToken(body) == "":
		return r.Body
	}
	return edited(r, func(body map[string]any) {
		header, _ := body["header"].(map[string]any)
		delete(header, "token")
		delete(body, "token")
	})
}

// larkChallenge is narrow, so that spliced blocks of an event cannot be read back through the echo.
var larkChallenge = regexp.MustCompile(`^[ -~]{1,256}$`)

// larkHandshake lets every failure fall through to one refusal, since this request is decrypted unsigned.
func larkHandshake(s *config.Source, r Request) (HandshakeReply, bool) {
	body := r.decoded()
	proven := knowsVerifyToken(s, larkToken(body))
	for _, secret := range s.Secrets {
		text, _ := larkDecrypt(string(secret), body)
		if inner := (Request{Body: text}).decoded(); inner != nil {
			body, proven = inner, s.VerifyToken == "" || knowsVerifyToken(s, larkToken(inner))
			break
		}
	}
	challenge := textAt(body, "challenge")
	if !proven || textAt(body, "type") != "url_verification" || !larkChallenge.MatchString(challenge) {
		return HandshakeReply{}, false
	}
	return HandshakeReply{http.StatusOK, "application/json", expr.Encode(map[string]any{"challenge": challenge})}, true
}
