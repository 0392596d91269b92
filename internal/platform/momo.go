package platform

import (
	"net/http"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
)

var momo = Platform{
	Name: "momo",
	config: config.Platform{
		Keys: config.Keys{Required: []string{"access_key"}}, Events: paymentEvents, MoneyEvent: paidEvent, UniqueIDs: []string{".transId"},
	},
	webhook: webhook{
		presented: signatureIn("signature"),
		redact:    withoutField("signature"),
		expected: func(s *config.Source, secret string, r Request) []string {
			body := r.decoded()
			// Nothing is escaped. If the last field could hold an &, text from an earlier one could pass for the result.
			if strings.Contains(textAt(body, "transId"), "&") {
				return nil
			}
			return []string{momoSignature(s, secret, body)}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			return paymentEvent(textAt(r.decoded(), "resultCode") == "0"), ""
		},
		sign: func(s *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			r.Body = edited(*r, func(body map[string]any) { body["signature"] = momoSignature(s, secret, body) })
		},
		store: storeInBody("partnerCode"),
	},
	Answers: Answers{Stored: emptyAnswer(http.StatusNoContent)},
	Starter: Starter{
		Event: paidEvent, Key: ".orderId", Rules: amountRules(".amount"), BodyLine: "amount: .amount",
		SourceLines: []string{"access_key: ${MOMO_ACCESS_KEY}"},
		EnvLines:    []string{"# Put MoMo's access key here, and its secret key in WEBHOOK_SECRET.", "MOMO_ACCESS_KEY='your-access-key'"},
		Sample: `{
  "partnerCode": "TESTSHOP",
  "orderId": "999000000000001",
  "requestId": "R1",
  "amount": 380000,
  "orderInfo": "Thanh toán DHTEST1",
  "orderType": "momo_wallet",
  "transId": 4000000001,
  "resultCode": 0,
  "message": "Thành công.",
  "payType": "qr",
  "responseTime": 1799114400000,
  "extraData": ""
}`,
	},
}

var momoSigned = strings.Fields("amount extraData message orderId orderInfo orderType partnerCode payType requestId " +
	"responseTime resultCode transId")

func momoSignature(s *config.Source, secret string, body any) string {
	fields := joinFields(momoSigned, func(name string) string { return textAt(body, name) })
	return hexOf(mac(secret, []byte("accessKey="+string(s.AccessKey)+"&"), fields))
}
