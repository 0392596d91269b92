package platform

import (
	"net/http"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// zalopay signs the text of `data`, which is JSON. It reports only payments that succeeded.
var zalopay = Platform{
	Name: "zalopay",
	config: config.Platform{
		Events: paymentEvents, MoneyEvent: paidEvent, UniqueIDs: []string{".zp_trans_id"},
	},
	webhook: webhook{
		presented: signatureIn("mac"),
		redact:    withoutField("mac"),
		expected: func(_ *config.Source, secret string, r Request) []string {
			return []string{zalopaySignature(secret, r.decoded())}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			data, _ := zalopayData(r.decoded()) // split reports the error
			return paymentEvent(textAt(data, "zp_trans_id") != ""), ""
		},
		split: func(_ *config.Source, eventType string, body any) ([]Record, error) {
			data, err := zalopayData(body)
			if err != nil {
				return nil, phrase.New("hook.zalopay_data").Because(err)
			}
			return []Record{{Type: eventType, Value: data}}, nil
		},
		sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Body = edited(*r, func(body map[string]any) {
				body["data"], body["mac"] = textAt(body, "data"), zalopaySignature(secret, body) // a sample may have an object
			})
		},
		store: storeField{name: "app_id", matches: func(r Request, own func(string) bool) bool {
			data, _ := zalopayData(r.decoded())
			return own(textAt(data, "app_id"))
		}},
	},
	Answers: Answers{
		Stored: func(duplicate bool) (int, map[string]any) {
			if duplicate {
				return http.StatusOK, map[string]any{"return_code": 2, "return_message": "duplicate"}
			}
			return http.StatusOK, map[string]any{"return_code": 1, "return_message": "success"}
		},
		Refused: func(_ int, message string) map[string]any { // 0 asks for it again
			return map[string]any{"return_code": 0, "return_message": message}
		},
		refusal: alwaysOK,
	},
	DoctorNotes: []phrase.Phrase{phrase.New("hook.zalopay_key")},
	Starter: Starter{
		Event: paidEvent, Key: ".app_trans_id", Rules: amountRules(".amount"), BodyLine: "amount: .amount",
		Sample: `{
  "type": 1,
  "data": "{\"app_id\":1,\"app_trans_id\":\"270105_999000000000001\",\"zp_trans_id\":270105000000001,\"amount\":380000}"
}`,
	},
}

func zalopayData(body any) (any, error) { return expr.Decode([]byte(textAt(body, "data"))) }

func zalopaySignature(secret string, body any) string {
	return hexOf(mac(secret, []byte(textAt(body, "data"))))
}
