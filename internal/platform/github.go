package platform

import (
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/expr"
)

const (
	githubSignature = "X-Hub-Signature-256"
	githubEvent     = "X-GitHub-Event"
	githubDelivery  = "X-GitHub-Delivery"
)

var githubStorePaths = []string{"repository.full_name", "repository.owner.login", "organization.login"}

var github = Platform{
	Name: "github",
	config: config.Platform{
		Events: slices.Concat(
			events("issues.", "opened edited closed reopened labeled assigned"), events("", "push ping"),
			events("pull_request.", "opened edited closed reopened labeled assigned synchronize"),
			events("issue_comment.", "created edited deleted"), events("release.", "published created released"),
			events("workflow_run.", "completed requested")),
		UniqueIDs: []string{".issue.id", ".pull_request.id"},
	},
	webhook: webhook{
		headers: []string{githubEvent, githubDelivery},
		presented: func(_ *config.Source, r Request) []string {
			return []string{afterPrefix("sha256=", r.Header.Get(githubSignature))}
		},
		expected: func(_ *config.Source, secret string, r Request) []string {
			return []string{hexOf(mac(secret, r.Body))}
		},
		name: func(_ *config.Source, r Request) (string, string) {
			eventType := r.Header.Get(githubEvent)
			if action := textAt(githubPayload(r.decoded()), "action"); action != "" {
				eventType += "." + action
			}
			return eventType, r.Header.Get(githubDelivery)
		},
		store: storeField{name: githubStorePaths[0], matches: func(r Request, own func(string) bool) bool {
			return anyTextAt(githubPayload(r.decoded()), githubStorePaths, own)
		}},
		split: func(_ *config.Source, eventType string, body any) ([]Record, error) {
			return []Record{{Type: eventType, Value: githubPayload(body)}}, nil
		},
		sign: func(_ *config.Source, secret string, e Event, _ time.Time, r *Request) {
			event, _, _ := strings.Cut(e.Type, ".")
			r.Header.Set(githubEvent, event)
			r.Header.Set(githubDelivery, deliveryOf(e))
			r.Header.Set(githubSignature, "sha256="+hexOf(mac(secret, r.Body)))
		},
	},
	Starter: Starter{
		Event: "issues.opened", Key: ".issue.id", Label: ".issue.number", Rules: textRules(".issue.title"),
		BodyLine: "title: .issue.title",
		Sample: `{
  "action": "opened",
  "issue": {"id": 999000000000001, "number": 7, "title": "Restock the lotus tea"}
}`,
	},
}

// githubPayload unwraps the JSON that a webhook set to the form content type sends as `payload`.
func githubPayload(body any) any {
	if form, _ := body.(map[string]any); len(form) == 1 {
		if payload, err := expr.Decode([]byte(textAt(form, "payload"))); err == nil {
			return payload
		}
	}
	return body
}
