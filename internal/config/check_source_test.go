package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSourcesThatShareASecretNeedAStore(t *testing.T) {
	pair := func(platform, a, b string) string {
		return edit("#shops", "a: {sources: {web: {platform: "+platform+", "+a+"}}}\n  b: {sources: {web: {platform: "+platform+", "+b+"}}}")
	}
	problem := onlyProblem(t, pair("shopify", "secrets: [same], store: a.myshopify.com", "secrets: [next, same]"))
	assert.Contains(t, problem.Message, "b/web shares a secret with a/web")
	assert.Contains(t, problem.Hint, "X-Shopify-Shop-Domain")

	load(t, pair("haravan", "secrets: [same], store: 1", "secrets: [same], store: 2"))
	load(t, pair("sapo", "secrets: [one, one]", "secrets: [two]"))
	load(t, pair("token", "secrets: [same]", "secrets: [same]"))
	load(t, pair("hmac", "secrets: [same], header: X-Sign", "secrets: [same], header: X-Sign"))
	assert.Contains(t, onlyProblem(t, pair("token", "secrets: [one], store: 1", "secrets: [two]")).Message, "takes no `store`")
}

func TestWarningsAboutWooCommerce(t *testing.T) {
	warnings := load(t, edit("platform: haravan", "platform: woocommerce", "orders/create", "order.created",
		"#sources", "other: {platform: woocommerce, secrets: [a&b]}")).Warnings.Error()
	assert.Contains(t, warnings, "never resends")
	assert.Contains(t, warnings, "alters & < >")
}
