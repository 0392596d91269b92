package platform

import (
	"cmp"
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

var shopeeKinds = pushKinds{field: "code", orderStatus: "3"}

// shopee signs the URL that it was given, which a proxy hides from the receiver, and the body.
var shopee = Platform{
	Name: "shopee",
	config: config.Platform{
		SignsURL: true, Events: []string{orderStatusEvent},
		UniqueIDs: []string{".data.ordersn"}, DeliveryFields: []string{".timestamp"},
		Preset: shopeeKinds.preset(".data.ordersn", ".data.status"),
	},
	webhook: webhook{
		presented: bareAuthorization,
		expected: func(s *config.Source, secret string, r Request) (signatures []string) {
			for _, address := range s.URLs {
				signatures = append(signatures, shopeeSignature(secret, address, r.Body))
			}
			return signatures
		},
		name:  func(_ *config.Source, r Request) (string, string) { return shopeeKinds.nameOf(r.decoded()), "" },
		split: shopeeKinds.split,
		sign: func(s *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Header.Set("Authorization", shopeeSignature(secret, cmp.Or(s.URLs...), r.Body))
		},
		store: storeInBody("shop_id"),
	},
	Answers:     Answers{Stored: emptyAnswer(http.StatusOK)},
	DoctorNotes: []phrase.Phrase{phrase.New("hook.shopee_url")},
	Starter: Starter{
		Event: orderStatusEvent, Key: ".data.ordersn", BodyLine: "store: .shop_id", PublicURL: true,
		Rules:     []StarterRule{{".shop_id", "required", "The push names no shop"}},
		EventNote: "A push only names the order and its status. To have its items, add a step that reads it from Shopee.",
		FlowLines: []string{`when: .data.status == "READY_TO_SHIP"`},
		Sample: `{
  "code": 3,
  "shop_id": 100200300,
  "timestamp": 1799114400,
  "data": {"ordersn": "999000000000001", "status": "READY_TO_SHIP", "update_time": 1799114400}
}`,
	},
}

func shopeeSignature(secret, address string, body []byte) string {
	return hexOf(mac(secret, []byte(address+"|"), body))
}
