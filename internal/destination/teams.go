package destination

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/motlan/motlan/internal/core/run"
	"github.com/motlan/motlan/internal/phrase"
)

var teams = chat{
	defuse: func(text string) string { return text }, // a TextRun, unlike a TextBlock, takes no Markdown
	// Under Teams' 28 KB even as UTF-16. It accepts a larger card, and then drops it.
	limit: 12_000, size: jsonBytes,
	post: func(r *Request, text, link string) error {
		card := map[string]any{"type": "AdaptiveCard", "version": "1.4", "body": []any{
			map[string]any{"type": "RichTextBlock", "inlines": []any{map[string]any{"type": "TextRun", "text": text}}},
		}}
		if link != "" {
			card["actions"] = []any{map[string]any{"type": "Action.OpenUrl", "title": "Motlan", "url": link}}
		}
		r.setJSON(map[string]any{"type": "message", "attachments": []any{
			map[string]any{"contentType": "application/vnd.microsoft.card.adaptive", "content": card},
		}})
		return r.aim(r.To.URL, "")
	},
}

// The connectors that came before Workflows report a failure as a sentence inside a 200.
var teamsFailure = regexp.MustCompile(`returned HTTP error ([45]\d\d)`)

const teamsUndelivered = "Webhook message delivery failed"

func readTeams(a *answer, v verdict) verdict {
	text, _ := a.body.(string)
	if match := teamsFailure.FindStringSubmatch(text); match != nil && a.successful() {
		status, _ := strconv.Atoi(match[1])
		return verdict{outcome: byStatus(status, false, false), why: refusedMessage}
	}
	if a.successful() && strings.Contains(text, teamsUndelivered) {
		return verdict{outcome: run.Unknown, why: phrase.New("reply.with_error")}
	}
	return v
}
