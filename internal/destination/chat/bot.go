package chat

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Telegram and Zalo are the types `telegram` and `zalo`. Zalo's bot API has the shape of Telegram's.
var (
	Telegram = bot(config.DriverSpec{Type: "telegram", Complete: slowerForGroups}, "https://api.telegram.org", 4096)
	Zalo     = bot(config.DriverSpec{Type: "zalo"}, "https://bot-api.zaloplatforms.com", 2000)
)

// slowerForGroups sets the rate that Telegram allows in a group or a channel.
func slowerForGroups(to *config.Destination) {
	if to.Rate.Count == 0 && strings.IndexAny(to.Chat, "-@") == 0 {
		to.Rate = config.Rate{Count: 20, Per: time.Minute}
	}
}

// An @ that is not part of an email address.
var mention = regexp.MustCompile(`\B@\b`)

func bot(spec config.DriverSpec, origin config.Secret, limit int) *destination.Driver {
	spec.Keys, spec.Rate = config.Keys{Required: []string{"token", "chat"}, Optional: []string{"url"}}, onePerSecond
	return service{
		spec: spec,
		// With no parse_mode there is no markup. An invisible word joiner keeps @name from being a mention.
		escape: func(text string) string { return mention.ReplaceAllString(text, "@\u2060") },
		limit:  limit, size: utf16Units,
		post: func(r *httpapi.Call, text, _ string) error {
			r.SetJSON(map[string]any{"chat_id": r.To.Chat, "text": text})
			return r.SetURL(cmp.Or(r.To.URL, origin), "/bot"+string(r.To.Token)+"/sendMessage")
		},
		interpret: interpretBot,
		accepted:  map[string]any{"ok": true},
	}.driver()
}

func interpretBot(res *httpapi.Response, m httpapi.Meaning) httpapi.Meaning {
	switch ok := res.At("ok"); {
	case ok == nil && res.Successful():
		return httpapi.Meaning{Outcome: run.Unknown, Why: phrase.New("reply.without_ok")}
	case ok == nil, ok == true:
		return m
	}
	m.Why = refusedMessage
	m.After = cmp.Or(httpapi.Delay(expr.Text(res.At("parameters", "retry_after")), time.Second), m.After)
	switch status := cmp.Or(httpapi.ErrorStatus(res.At("error_code")), res.Status); {
	case status == http.StatusNotFound: // a malformed token makes a path that does not exist
		m.Outcome = run.Auth
	case status == http.StatusForbidden && (m.After > 0 || res.Throttled() || httpapi.SaysRateLimit(res.Body)):
		m.Outcome = run.Wait
	case status/100 == 2:
		m.Outcome = run.Failed
	default:
		m.Outcome = httpapi.ByStatus(status, m.After > 0, false)
	}
	return m
}
