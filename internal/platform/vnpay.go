package platform

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

const vnpayHash = "vnp_SecureHash"

// vnpay sends a GET. Its signed parameters take the place of the body: as they were sent until they are verified, and
// from then on as JSON.
var vnpay = Platform{
	Name: "vnpay",
	config: config.Platform{
		Events: paymentEvents, MoneyEvent: paidEvent, UniqueIDs: []string{".vnp_TransactionNo"}, PaymentID: ".vnp_TransactionNo",
	},
	webhook: webhook{
		method:  http.MethodGet,
		derived: func(Request) (string, string) { return contentType, "application/json" },
		presented: func(_ *config.Source, r Request) []string {
			return []string{strings.ToLower(r.parameters().Get(vnpayHash))}
		},
		redact: func(_ *config.Source, r Request) []byte { return []byte(vnpaySigned(r.Query)) },
		expected: func(_ *config.Source, secret string, r Request) (signatures []string) {
			for _, text := range vnpaySpellings(string(r.Body)) {
				signatures = append(signatures, vnpaySignature(secret, text))
			}
			return signatures
		},
		open: func(_ string, body []byte) []byte { return []byte(expr.Encode(vnpayRecord(string(body)))) },
		name: func(_ *config.Source, r Request) (string, string) {
			record := r.decoded()
			return paymentEvent(textAt(record, "vnp_ResponseCode") == "00" && textAt(record, "vnp_TransactionStatus") == "00"), ""
		},
		sign: func(_ *config.Source, secret string, _ Event, _ time.Time, r *Request) {
			record, _ := r.decoded().(map[string]any)
			signed := vnpaySigned(vnpayQuery(record))
			r.Query, r.Body, r.Header = signed+"&"+vnpayHash+"="+vnpaySignature(secret, signed), nil, http.Header{}
		},
		store: storeInBody("vnp_TmnCode"),
	},
	Answers: Answers{
		Stored: func(duplicate bool) (int, map[string]any) {
			if duplicate {
				return http.StatusOK, map[string]any{"RspCode": "02", "Message": "Order already confirmed"}
			}
			return http.StatusOK, map[string]any{"RspCode": "00", "Message": "Confirm Success"}
		},
		Refused: func(status int, message string) map[string]any { // VNPay sends it again after either
			if status == http.StatusUnauthorized {
				return map[string]any{"RspCode": "97", "Message": message}
			}
			return map[string]any{"RspCode": "99", "Message": message}
		},
		refusal: alwaysOK,
	},
	DoctorNotes: []phrase.Phrase{phrase.New("hook.vnpay_ipn")},
	Order:       config.OrderFields{Total: []string{"vnp_Amount"}, Decimals: func(string) int { return 2 }},
	Starter: Starter{
		Event: paidEvent, Key: `.vnp_TransactionNo + "-" + .vnp_TxnRef`, Label: ".vnp_TxnRef", Rules: amountRules(".vnp_Amount"),
		BodyLine: "amount: (.vnp_Amount | tonumber) / 100   # VNPay sends đồng times 100",
		Sample: `{
  "vnp_TmnCode": "TESTSHOP",
  "vnp_TxnRef": "999000000000001",
  "vnp_TransactionNo": "14000001",
  "vnp_Amount": "38000000",
  "vnp_OrderInfo": "Thanh toan DHTEST1",
  "vnp_ResponseCode": "00",
  "vnp_TransactionStatus": "00"
}`,
	},
}

func vnpaySignature(secret, text string) string {
	return config.HMAC("sha512", "hex", secret, []byte(text))
}

// vnpaySigned keeps the pairs of a query that the signature covers, as they were sent, and sorts them by name.
func vnpaySigned(query string) string {
	nameOf := func(pair string) string { name, _, _ := strings.Cut(pair, "="); return name }
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		name := nameOf(pair)
		return !strings.HasPrefix(name, "vnp_") || name == vnpayHash || name == vnpayHash+"Type"
	})
	slices.SortStableFunc(pairs, func(a, b string) int { return strings.Compare(nameOf(a), nameOf(b)) })
	return strings.Join(pairs, "&")
}

func vnpayRecord(signed string) map[string]any {
	values, record := Request{Query: signed}.parameters(), map[string]any{}
	for name := range values {
		record[name] = strings.Join(values[name], "") // an empty one that somebody has added must not hide the signed one
	}
	return record
}

func vnpayQuery(record map[string]any) string {
	values := url.Values{}
	for name, value := range record {
		values.Set(name, expr.Text(value))
	}
	return values.Encode()
}

// formEncoders turn Go's spelling of a form into those of Go, PHP, Java, JavaScript and .NET.
var formEncoders = []*strings.Replacer{
	strings.NewReplacer(),
	strings.NewReplacer("~", "%7E"),
	strings.NewReplacer("~", "%7E", "%2A", "*"),
	strings.NewReplacer("%2A", "*", "%21", "!", "%28", "(", "%29", ")", "%27", "'"),
	strings.NewReplacer("~", "%7E", "%2A", "*", "%21", "!", "%28", "(", "%29", ")"),
}

// vnpaySpellings lists the texts that VNPay may have signed. It does not say which punctuation it escapes, or whether
// it signs an empty parameter.
func vnpaySpellings(signed string) []string {
	record := vnpayRecord(signed)
	if expr.Text(record["vnp_ResponseCode"]) == "" {
		return nil // the link to the payment page is signed alike, and the buyer has it
	}
	filled := maps.Clone(record)
	maps.DeleteFunc(filled, func(_ string, value any) bool { return value == "" })
	texts := []string{signed}
	for _, query := range []string{vnpayQuery(record), vnpayQuery(filled)} {
		for _, encoder := range formEncoders {
			texts = append(texts, encoder.Replace(query))
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}
