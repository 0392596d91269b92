package destination

import (
	"cmp"
	"net/http"
	"regexp"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/expr"
	"github.com/motlan/motlan/internal/phrase"
)

// Zalo's bot API has the shape of Telegram's.
var (
	telegram = bot("https://api.telegram.org", 4096)
	zalo     = bot("https://bot-api.zaloplatforms.com", 2000)
)

// An @ that is not part of an email address.
var mention = regexp.MustCompile(`\B@\b`)

func bot(origin config.Secret, limit int) chat {
	return chat{
		// With no parse_mode there is no markup. An invisible word joiner keeps @name from being a mention.
		defuse: func(text string) string { return mention.ReplaceAllString(text, "@\u2060") },
		limit:  limit, size: utf16Units,
		post: func(r *Request, text, _ string) error {
			r.setJSON(map[string]any{"chat_id": r.To.Chat, "text": text})
			return r.aim(cmp.Or(r.To.URL, origin), "/bot"+string(r.To.Token)+"/sendMessage")
		},
	}
}

func readBot(a *answer, v verdict) verdict {
	switch ok := a.at("ok"); {
	case ok == nil && a.successful():
		return verdict{outcome: run.Unknown, why: phrase.New("reply.without_ok")}
	case ok == nil, ok == true:
		return v
	}
	v.why = refusedMessage
	v.after = cmp.Or(delay(expr.Text(a.at("parameters", "retry_after")), time.Second), v.after)
	switch status := cmp.Or(errorStatus(a.at("error_code")), a.status); {
	case status == http.StatusNotFound: // a malformed token makes a path that does not exist
		v.outcome = run.Auth
	case status == http.StatusForbidden && (v.after > 0 || a.throttled() || saysRateLimit(a.body)):
		v.outcome = run.Wait
	case status/100 == 2:
		v.outcome = run.Failed
	default:
		v.outcome = byStatus(status, v.after > 0, false)
	}
	return v
}
