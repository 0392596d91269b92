package chat

import (
	"net/http"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/phrase"
)

// Slack is the type `slack`.
var Slack = service{
	spec:   config.DriverSpec{Type: "slack", Keys: config.Keys{Required: []string{"url"}}, Rate: onePerSecond},
	escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
	limit:  40_000, size: utf16Units,
	post: func(r *httpapi.Call, text, _ string) error {
		r.SetJSON(map[string]any{"text": text, "mrkdwn": false})
		return r.SetURL(r.To.URL, "")
	},
	interpret: interpretSlack,
}.driver()

func interpretSlack(res *httpapi.Response, m httpapi.Meaning) httpapi.Meaning {
	switch {
	case res.Status == http.StatusNotFound, res.Status == http.StatusGone: // the URL is the credential
		return httpapi.Meaning{Outcome: run.Auth, Why: phrase.New("reply.webhook_gone")}
	case res.Successful() && res.At("ok") == false:
		return httpapi.Meaning{Outcome: run.Failed, Why: refusedMessage}
	}
	return m
}
