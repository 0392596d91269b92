package platform

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	larkHeader    = "X-Lark-Signature"
	larkTimestamp = "X-Lark-Request-Timestamp"
	larkNonce     = "X-Lark-Request-Nonce"
)

// lark's secret is the Encrypt Key, which signs and encrypts, or else the Verification Token in a plain body.
var lark = Platform{
	Name: "lark",
	config: config.Platform{
		Events:         events("im.message.", "receive_v1 message_read_v1 recalled_v1"),
		UniqueIDs:      []string{".event.message.message_id"},
		DeliveryFields: []string{".header", ".header.event_id", ".header.create_time", ".uuid", ".ts"},
	},
	webhook: webhook{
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
			return cmp.Or(textAt(body, "header.event_type"), textAt(body, "event.type")),
				cmp.Or(textAt(body, "header.event_id"), textAt(body, "uuid"))
		},
		split: func(_ *config.Source, eventType string, body any) ([]Record, error) {
			if expr.At(body, "encrypt") != nil {
				return nil, errUndecrypted
			}
			return []Record{{Type: eventType, Value: body}}, nil
		},
		store:     storeInBody("header.tenant_key", "event.tenant_key"),
		handshake: larkHandshake,
		sign: func(_ *config.Source, secret string, e Event, now time.Time, r *Request) {
			r.Body = []byte(expr.Encode(map[string]any{"encrypt": larkEncrypt(secret, r.Body)}))
			r.Header.Set(larkTimestamp, unixText(now))
			r.Header.Set(larkNonce, deliveryOf(e))
			r.Header.Set(larkHeader, larkSignature(secret, *r))
		},
	},
	History: History{
		created: []string{"header.create_time"}, parseTime: unixIn(time.Millisecond),
		ids: []string{"header.event_id", "event.message.message_id"},
	},
	Starter: Starter{
		Event: "im.message.receive_v1", Key: ".event.message.message_id", Rules: textRules(".event.message.content"),
		BodyLine: "content: .event.message.content",
		Sample: `{
  "schema": "2.0",
  "header": {"event_id": "e-999000000000001", "event_type": "im.message.receive_v1"},
  "event": {
    "message": {"message_id": "om_999000000000001", "message_type": "text", "content": "{\"text\":\"2 hộp trà sen\"}"}
  }
}`,
	},
}

var errUndecrypted = phrase.New("split.lark_undecrypted")

func larkSignature(secret string, r Request) string {
	return hexOf(sum(sha256.New(), []byte(r.Header.Get(larkTimestamp)+r.Header.Get(larkNonce)+secret), r.Body))
}

func larkToken(body any) string {
	return cmp.Or(textAt(body, "header.token"), textAt(body, "token"))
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

// larkChallenge is strict, because the challenge is sent back decrypted: otherwise an attacker could put encrypted
// blocks of an event into a handshake and read them.
var larkChallenge = regexp.MustCompile(`^[ -~]{1,256}$`)

// larkHandshake treats every failure as no handshake. The request is decrypted without a signature, so different
// answers would tell an attacker about the key.
func larkHandshake(s *config.Source, r Request) (HandshakeReply, bool) {
	body := r.decoded()
	proven := isVerifyToken(s, larkToken(body))
	for _, secret := range s.Secrets {
		text, _ := larkDecrypt(string(secret), body)
		if inner := (Request{Body: text}).decoded(); inner != nil {
			body, proven = inner, s.VerifyToken == "" || isVerifyToken(s, larkToken(inner))
			break
		}
	}
	challenge := textAt(body, "challenge")
	if !proven || textAt(body, "type") != "url_verification" || !larkChallenge.MatchString(challenge) {
		return HandshakeReply{}, false
	}
	return HandshakeReply{http.StatusOK, "application/json", expr.Encode(map[string]any{"challenge": challenge})}, true
}

// Lark encrypts with AES-256-CBC under the SHA-256 of the Encrypt Key. The IV comes first, and the padding is PKCS #7.

func larkCipher(secret string) cipher.Block {
	block, _ := aes.NewCipher(digest(secret)) // fails only on a key of another length
	return block
}

func larkDecrypt(secret string, body any) ([]byte, bool) {
	data, err := base64.StdEncoding.DecodeString(textAt(body, "encrypt"))
	if err != nil || len(data) < 2*aes.BlockSize || len(data)%aes.BlockSize != 0 {
		return nil, false
	}
	iv, text := data[:aes.BlockSize], data[aes.BlockSize:]
	cipher.NewCBCDecrypter(larkCipher(secret), iv).CryptBlocks(text, text)
	n := int(text[len(text)-1])
	if n == 0 || n > aes.BlockSize || !bytes.HasSuffix(text, padding(n)) {
		return nil, false
	}
	return text[:len(text)-n], true
}

func larkEncrypt(secret string, text []byte) string {
	iv := mac(secret, text)[:aes.BlockSize]
	data := slices.Concat(iv, text, padding(aes.BlockSize-len(text)%aes.BlockSize))
	cipher.NewCBCEncrypter(larkCipher(secret), iv).CryptBlocks(data[aes.BlockSize:], data[aes.BlockSize:])
	return base64Of(data)
}

func padding(n int) []byte { return bytes.Repeat([]byte{byte(n)}, n) }
