package platform

import (
	"cmp"
	"crypto/sha256"
	"net/http"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const zaloHeader = "X-ZEvent-Signature"

var zalo = platform{
	presented: func(_ *config.Source, r Request) []string {
		value := r.Header.Get(zaloHeader)
		return []string{strings.ToLower(cmp.Or(after("mac=", value), value))}
	},
	expected: func(_ *config.Source, secret string, r Request) []string { return []string{zaloSignature(secret, r)} },
	name: func(_ *config.Source, r Request) (string, string) {
		body := r.decoded()
		return textAt(body, "event_name"), textAt(body, "message", "msg_id")
	},
	// The OA is the recipient of a user's message, and the sender of its own.
	fromStore: storeAt("recipient.id", "sender.id", "oa_id"),
	handshake: func(_ *config.Source, r Request) (HandshakeReply, bool) {
		return plain(http.StatusOK, "ok"), r.Method == http.MethodGet
	},
	sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
		r.Header.Set(zaloHeader, "mac="+zaloSignature(secret, *r))
	},
	// The URL can only be saved if a test request, which may be unsigned, gets 200.
	answers: Answers{instead: func(status int) int {
		if status == http.StatusUnauthorized {
			return http.StatusOK
		}
		return status
	}},
}

func zaloSignature(secret string, r Request) string {
	body := r.decoded()
	return hexOf(sum(sha256.New(), []byte(textAt(body, "app_id")), r.Body, []byte(textAt(body, "timestamp")+secret)))
}
