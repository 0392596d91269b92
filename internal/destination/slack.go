package destination

import (
	"net/http"
	"strings"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
)

var slack = chat{
	defuse: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
	limit:  40_000, size: utf16Units,
	post: func(r *Request, text, _ string) error {
		r.setJSON(map[string]any{"text": text, "mrkdwn": false})
		return r.aim(r.To.URL, "")
	},
}

func readSlack(a *answer, v verdict) verdict {
	switch {
	case a.status == http.StatusNotFound, a.status == http.StatusGone: // the URL is the credential
		return verdict{outcome: run.Auth, why: phrase.New("reply.webhook_gone")}
	case a.successful() && a.at("ok") == false:
		return verdict{outcome: run.Failed, why: refusedMessage}
	}
	return v
}
