package platform

import (
	"cmp"
	"crypto/sha256"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

const zaloHeader = "X-ZEvent-Signature"

var zalo = Platform{
	Name: "zalo",
	config: config.Platform{
		Events: slices.Concat(
			events("user_send_", "text image link audio video sticker location business_card file gif"),
			events("oa_send_", "text image list file sticker gif"),
			events("", "follow unfollow user_submit_info user_received_message user_seen_message")),
		UniqueIDs: []string{".message.msg_id"},
	},
	webhook: webhook{
		presented: func(_ *config.Source, r Request) []string {
			value := r.Header.Get(zaloHeader)
			return []string{strings.ToLower(cmp.Or(afterPrefix("mac=", value), value))}
		},
		expected: func(_ *config.Source, secret string, r Request) []string { return []string{zaloSignature(secret, r)} },
		name: func(_ *config.Source, r Request) (string, string) {
			body := r.decoded()
			return textAt(body, "event_name"), textAt(body, "message.msg_id")
		},
		// The OA is the recipient of a user's message, and the sender of its own.
		store: storeInBody("recipient.id", "sender.id", "oa_id"),
		handshake: func(_ *config.Source, r Request) (HandshakeReply, bool) {
			return textReply(http.StatusOK, "ok"), r.Method == http.MethodGet
		},
		sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Header.Set(zaloHeader, "mac="+zaloSignature(secret, *r))
		},
	},
	// The URL can only be saved if a test request, which may be unsigned, gets 200.
	Answers: Answers{refusal: func(status int) int {
		if status == http.StatusUnauthorized {
			return http.StatusOK
		}
		return status
	}},
	History: History{created: []string{"timestamp"}, parseTime: unixIn(time.Millisecond), ids: []string{"message.msg_id"}},
	Starter: Starter{
		Event: "user_send_text", Key: ".message.msg_id", Rules: textRules(".message.text"), BodyLine: "text: .message.text",
		Sample: `{
  "app_id": "100200300",
  "event_name": "user_send_text",
  "timestamp": "1798250400000",
  "message": {"msg_id": "m999000000000001", "text": "2 hộp trà sen"}
}`,
	},
}

func zaloSignature(secret string, r Request) string {
	body := r.decoded()
	return hexOf(sum(sha256.New(), []byte(textAt(body, "app_id")), r.Body, []byte(textAt(body, "timestamp")+secret)))
}
