package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/motlan/motlan/internal/platform"
)

func listening(platform, on string) string {
	return edit("platform: haravan", "platform: "+platform, "events: [orders/create]", on)
}

func TestAPresetNeedsEvents(t *testing.T) {
	for _, on := range []string{"", "events: []", "events: null", "updates: [orders/cancelled]"} {
		problem := onlyProblem(t, listening("haravan", on))
		assert.Contains(t, problem.Message, "`on` needs `events`")
		assert.Contains(t, problem.Hint, `events: ["orders/create"]`)
	}
	required := strings.NewReplacer("platform: momo", "platform: momo\n        access_key: key",
		"platform: tiktok-shop", "platform: tiktok-shop\n        app_key: key", "#top", "server: {public_url: https://hooks.example.vn}\nwatchdog: {notify: [it]}")
	for _, platform := range platform.Names() {
		if platform != "hmac" && platform != "token" {
			assert.Contains(t, onlyProblem(t, required.Replace(listening(platform, ""))).Hint, `events: ["*"]`, platform)
		}
	}
	assert.Empty(t, load(t, listening("token", "")).Flows["slip"].On.Events)
	assert.Empty(t, load(t, listening("haravan", `events: ["*"]`)).Flows["slip"].On.Events)
}

func TestANearMissOfAnEventIsRefused(t *testing.T) {
	for _, c := range []struct{ platform, typed, meant string }{
		{"haravan", "order/create", "orders/create"},
		{"haravan", "orders/created", "orders/create"},
		{"haravan", "order.created", "orders/create"},
		{"haravan", "oders/craete", "orders/create"},
		{"haravan", "orders/payed", "orders/paid"}, //nolint:misspell // as typed
		{"haravan", "orders/canceled", "orders/cancelled"},
		{"haravan", "orders/cancel", "orders/cancelled"},
		{"haravan", "orders", "orders/create"},
		{"sapo", "orders/fullfilled", "orders/fulfilled"}, //nolint:misspell // as typed
		{"shopify", "orders/update", "orders/updated"},
		{"shopify", "ORDERS_CREATE", "orders/create"},
		{"woocommerce", "orders/create", "order.created"},
		{"woocommerce", "order.update", "order.updated"},
		{"kiotviet", "order.updated", "order.update"},
		{"kiotviet", "invoice.created", "invoice.update"},
		{"kiotviet", "order.update.500123", "order.update"},
		{"sepay", "inn", "in"},
		{"zalo", "user_sent_text", "user_send_text"},
		{"lark", "im.message.receive", "im.message.receive_v1"},
		{"stripe", "payment_intent.succeded", "payment_intent.succeeded"},
		{"github", "issue.opened", "issues.opened"},
		{"github", "pull_request", "pull_request.opened"},
	} {
		for _, on := range []string{"events: [" + c.typed + "]", `events: ["*"], updates: [` + c.typed + "]"} {
			assert.Equal(t, "did you mean `"+c.meant+"`?", onlyProblem(t, listening(c.platform, on)).Hint, on)
		}
	}
	assert.Contains(t, onlyProblem(t, listening("sapo", `events: ["orders/*"]`)).Message, "not a pattern")
	assert.Contains(t, onlyProblem(t, listening("token", `updates: ["*"]`)).Message, "cannot take `*`")
}

func TestRealEventsThatLookAlikeAreValid(t *testing.T) {
	for platform, events := range map[string]string{
		"haravan": "orders/update orders/updated Orders/Create products/deleted shop/update locations/create test",
		"shopify": "orders/edited orders/risk_assessment_changed locales/create returns/close customers/merge " +
			"customer.tags_added customer_groups/create order_transactions/create fulfillment_events/create markets/create",
		"woocommerce": "order.restored subscription.created action.woocommerce_add_to_cart",
		"kiotviet":    "delete product.delete pricebookdetail.update",
		"misa":        `"2" "3"`,
		"zalo":        "oa_send_text anonymous_send_text user_send_gif user_click_chatnow",
		"lark":        "im.message.receive_v2 im.message.reaction.created_v1 im.chat.updated_v1 message",
		"stripe":      "invoice.sent invoice.overpaid invoiceitem.created invoice_payment.paid charge.refund.updated plan.created",
		"github":      "issues.unlabeled issues.typed issues.deleted pull_request_review.edited release.prereleased create public",
	} {
		load(t, listening(platform, "events: ["+strings.Join(strings.Fields(events), ", ")+"]"))
	}
}

func TestAFlowForTwoPlatformsListsTheNameOfEach(t *testing.T) {
	shared := func(events string) string {
		return edit("events: [orders/create]", "events: "+events, "#shops",
			`woo: {sources: {web: {platform: woocommerce, secrets: [woo-secret]}}, flows: [slip], `+
				`destinations: {kho: {type: http, url: "https://woo.example.vn"}}}`)
	}
	load(t, shared("[orders/create, order.created]"))
	assert.Contains(t, onlyProblem(t, shared("[orders/create]")).Message, "woocommerce has no event")
}
