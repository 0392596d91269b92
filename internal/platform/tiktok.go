package platform

import (
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
)

var tiktokKinds = pushKinds{field: "type", orderStatus: "1"}

// tiktokShop resends for twelve hours, so the age of a push is not checked.
var tiktokShop = Platform{
	Name: "tiktok-shop",
	config: config.Platform{
		Keys: config.Keys{Required: []string{"app_key"}}, Events: []string{orderStatusEvent},
		UniqueIDs: []string{".data.order_id"}, DeliveryFields: []string{".tts_notification_id", ".timestamp"},
		Preset: tiktokKinds.preset(".data.order_id", ".data.order_status"),
	},
	webhook: webhook{
		presented: bareAuthorization,
		expected: func(s *config.Source, secret string, r Request) []string {
			return []string{tiktokSignature(s, secret, r.Body)}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			body := r.decoded()
			return tiktokKinds.nameOf(body), textAt(body, "tts_notification_id")
		},
		split: tiktokKinds.split,
		sign: func(s *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Header.Set("Authorization", tiktokSignature(s, secret, r.Body))
		},
		store: storeInBody("shop_id"),
	},
	Answers: Answers{Stored: emptyAnswer(http.StatusOK)},
	Starter: Starter{
		Event: orderStatusEvent, Key: ".data.order_id", BodyLine: "store: .shop_id",
		Rules:       []StarterRule{{".shop_id", "required", "The push names no shop"}},
		EventNote:   "A push only names the order and its status. To have its items, add a step that reads it from TikTok Shop.",
		FlowLines:   []string{`when: .data.order_status == "AWAITING_SHIPMENT"`},
		SourceLines: []string{"app_key: ${TIKTOK_APP_KEY}"},
		EnvLines:    []string{"# Put the app's key here, and its secret in WEBHOOK_SECRET.", "TIKTOK_APP_KEY='your-app-key'"},
		Sample: `{
  "type": 1,
  "tts_notification_id": "7000000000000000001",
  "shop_id": "7000000000000000002",
  "timestamp": 1799114400,
  "data": {"order_id": "999000000000001", "order_status": "AWAITING_SHIPMENT", "update_time": 1799114400}
}`,
	},
}

func tiktokSignature(s *config.Source, secret string, body []byte) string {
	return hexOf(mac(secret, []byte(s.AppKey), body))
}
