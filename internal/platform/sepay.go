package platform

import (
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

const (
	sepaySignature = "X-SePay-Signature"
	sepayTimestamp = "X-SePay-Timestamp"
)

// sepay sends a signature or an API key. It resends for five hours, perhaps with the first timestamp, so the
// timestamp's age is not checked.
var sepay = Platform{
	Name: "sepay",
	config: config.Platform{
		Events: []string{"in", "out"}, MoneyEvent: "in", EventField: ".transferType", UniqueIDs: []string{".id"}, Warn: sepayWarn,
	},
	webhook: webhook{
		headers: []string{sepayTimestamp},
		presented: func(_ *config.Source, r Request) []string {
			return []string{
				strings.ToLower(afterPrefix("sha256=", r.Header.Get(sepaySignature))), afterPrefix("Apikey ", r.Header.Get("Authorization")),
			}
		},
		expected: func(_ *config.Source, secret string, r Request) []string {
			return []string{timedSignature(secret, r.Header.Get(sepayTimestamp), r.Body), secret}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			body := r.decoded()
			return textAt(body, "transferType"), textAt(body, "id")
		},
		sign: func(_ *config.Source, secret string, _ Event, now time.Time, r *Request) {
			r.Header.Set(sepayTimestamp, unixText(now))
			r.Header.Set(sepaySignature, "sha256="+timedSignature(secret, unixText(now), r.Body))
		},
		store: storeInBody("accountNumber", "subAccount"),
	},
	Answers: Answers{Receipt: map[string]any{"success": true}},
	History: History{
		created: []string{"transactionDate"}, parseTime: dateIn(vietnam), ids: []string{"id", "referenceCode"},
		events: map[string]condition{"in": {"transferType", []string{"in"}}, "out": {"transferType", []string{"out"}}},
	},
	DoctorNotes: []phrase.Phrase{phrase.New("doctor.sepay_resend"), phrase.New("doctor.sepay_verification")},
	Order:       config.OrderFields{Total: []string{"transferAmount"}},
	Starter: Starter{
		Event: "in", Key: ".id", Label: ".referenceCode", Rules: amountRules(".transferAmount"),
		BodyLine: "amount: .transferAmount",
		Sample: `{
  "id": 999000000000001,
  "transferType": "in",
  "transferAmount": 380000,
  "content": "thanh toan DHTEST1",
  "referenceCode": "FTTEST1"
}`,
	},
}

func sepayWarn(s *config.Source, flows []*config.Flow, warn config.WarnFunc) {
	for _, f := range flows {
		if !f.PerDelivery && !f.KeyReads(".id") && !f.KeyReads(".referenceCode") {
			warn(f.Key, phrase.New("key.payment", "Platform", s.Platform, "ID", ".id"), phrase.New("key.payment_hint", "ID", ".id"))
		}
	}
}
