package chat

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

type larkOptions struct {
	Secret config.Secret `yaml:"secret" doc:"The bot's signing secret."`
}

// Lark is the type `lark`.
var Lark = service{
	spec: config.DriverSpec{
		Type: "lark", Keys: config.Keys{Required: []string{"url"}, Optional: []string{"secret"}},
		Rate: config.Rate{Count: 100, Per: time.Minute}, NewOptions: func() any { return new(larkOptions) },
	},
	escape: strings.NewReplacer("<", "＜").Replace, // Lark has no escape for <at user_id="all">
	limit:  19_000, size: jsonBytes,               // of a body of 20 KB
	post: func(r *httpapi.Call, text, _ string) error {
		message := map[string]any{"msg_type": "text", "content": map[string]any{"text": text}}
		r.SetJSON(message)
		if secret := string(r.To.Options.(*larkOptions).Secret); secret != "" {
			r.Sign = func(now time.Time) []byte { return signLark(message, secret, now) }
		}
		return r.SetURL(r.To.URL, "")
	},
	interpret: interpretLark,
	accepted:  map[string]any{"code": 0},
}.driver()

// signLark follows Lark in putting the time and the secret in the key, and signing nothing.
func signLark(message map[string]any, secret string, now time.Time) []byte {
	timestamp := strconv.FormatInt(now.Unix(), 10)
	signed := maps.Clone(message)
	signed["timestamp"] = timestamp
	signed["sign"] = base64.StdEncoding.EncodeToString(hmac.New(sha256.New, []byte(timestamp+"\n"+secret)).Sum(nil))
	return []byte(expr.Encode(signed))
}

var larkCodes = map[string]pb.Outcome{
	"11232": run.Wait, // throttled
	"19021": run.Auth, // wrong signature
	"19022": run.Auth, // this address is not allowed
}

// Lark's code 9499 is for a bad body, and also for throttling, which only the message tells apart.
var larkThrottled = regexp.MustCompile(`(?i)too\s*many\s*request|frequency limit`)

func interpretLark(res *httpapi.Response, m httpapi.Meaning) httpapi.Meaning {
	code := expr.Text(res.At("code"))
	switch outcome, known := larkCodes[code]; {
	case known:
		return httpapi.Meaning{Outcome: outcome, Why: refusedMessage, After: m.After}
	case code == "9499" && larkThrottled.MatchString(expr.Text(res.Body)):
		return httpapi.Meaning{Outcome: run.Wait, Why: refusedMessage, After: m.After}
	case !res.Successful() || code == "0":
		return m
	case code == "":
		return httpapi.Meaning{Outcome: run.Unknown, Why: phrase.New("reply.without_code")}
	}
	return httpapi.Meaning{Outcome: run.Failed, Why: refusedMessage}
}
