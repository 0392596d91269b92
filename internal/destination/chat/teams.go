package chat

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/destination/httpapi"
	"github.com/motlan/motlan/internal/phrase"
)

// Teams is the type `teams`.
var Teams = service{
	spec:   config.DriverSpec{Type: "teams", Keys: config.Keys{Required: []string{"url"}}, Rate: onePerSecond},
	escape: func(text string) string { return text }, // a TextRun, unlike a TextBlock, takes no Markdown
	// Under Teams' 28 KB even as UTF-16. It accepts a larger card, and then drops it.
	limit: 12_000, size: jsonBytes,
	post: func(r *httpapi.Call, text, link string) error {
		card := map[string]any{"type": "AdaptiveCard", "version": "1.4", "body": []any{
			map[string]any{"type": "RichTextBlock", "inlines": []any{map[string]any{"type": "TextRun", "text": text}}},
		}}
		if link != "" {
			card["actions"] = []any{map[string]any{"type": "Action.OpenUrl", "title": "Motlan", "url": link}}
		}
		r.SetJSON(map[string]any{"type": "message", "attachments": []any{
			map[string]any{"contentType": "application/vnd.microsoft.card.adaptive", "content": card},
		}})
		return r.SetURL(r.To.URL, "")
	},
	interpret: interpretTeams,
}.driver()

// The connectors that came before Workflows report a failure as a sentence inside a 200.
var teamsFailure = regexp.MustCompile(`returned HTTP error ([45]\d\d)`)

const teamsUndelivered = "Webhook message delivery failed"

func interpretTeams(res *httpapi.Response, m httpapi.Meaning) httpapi.Meaning {
	text, _ := res.Body.(string)
	if match := teamsFailure.FindStringSubmatch(text); match != nil && res.Successful() {
		status, _ := strconv.Atoi(match[1])
		return httpapi.Meaning{Outcome: httpapi.ByStatus(status, false, false), Why: refusedMessage}
	}
	if res.Successful() && strings.Contains(text, teamsUndelivered) {
		return httpapi.Meaning{Outcome: run.Unknown, Why: phrase.New("reply.with_error")}
	}
	return m
}
