package platform

import (
	"maps"
	"slices"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

// payos signs the fields of `data`. The `code` and `success` beside it are not signed, so nothing reads them.
var payos = Platform{
	Name: "payos",
	config: config.Platform{
		Events: paymentEvents, MoneyEvent: paidEvent, UniqueIDs: []string{".paymentLinkId"}, PaymentID: ".reference", HasTestButton: true,
	},
	webhook: webhook{
		presented: signatureIn("signature"),
		redact:    withoutField("signature"),
		expected: func(_ *config.Source, secret string, r Request) []string {
			return []string{payosSignature(secret, r.decoded())}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			body := r.decoded()
			if isPayosTest(body) {
				return config.TestEvent, ""
			}
			return paymentEvent(textAt(body, "data.code") == "00"), ""
		},
		split: func(_ *config.Source, eventType string, body any) ([]Record, error) {
			if data, isObject := expr.At(body, "data").(map[string]any); isObject {
				return []Record{{Type: eventType, Value: data}}, nil
			}
			return nil, nil
		},
		sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Body = edited(*r, func(body map[string]any) { body["signature"] = payosSignature(secret, body) })
		},
	},
	Answers: Answers{Receipt: map[string]any{"success": true}},
	Starter: Starter{
		Event: paidEvent, Key: `.reference + "-" + (.orderCode | tostring)`, Label: ".orderCode", Rules: amountRules(".amount"), BodyLine: "amount: .amount",
		Sample: `{
  "code": "00",
  "success": true,
  "data": {"orderCode": 999000000000001, "amount": 380000, "description": "DHTEST1", "reference": "FTTEST1", "code": "00"}
}`,
	},
}

// isPayosTest recognises the made-up payment that payOS sends when a URL is registered. It is signed like a real one.
func isPayosTest(body any) bool {
	return textAt(body, "data.orderCode") == "123" && textAt(body, "data.description") == "VQRIO123" &&
		textAt(body, "data.accountNumber") == "12345678"
}

func payosSignature(secret string, body any) string {
	data, _ := expr.At(body, "data").(map[string]any)
	return hexOf(mac(secret, joinFields(slices.Sorted(maps.Keys(data)), func(name string) string { return expr.Text(data[name]) })))
}
