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

func TestAKeyMustTellTwoPaymentsForOneOrderApart(t *testing.T) {
	keyed := func(platform, event, key string) string {
		return edit("platform: haravan", "platform: "+platform, "orders/create", event, "key: .id", "key: "+key)
	}
	assert.Contains(t, onlyProblem(t, keyed("payos", "paid", ".orderCode")).Hint, "put `.reference` in the key")
	assert.Contains(t, onlyProblem(t, keyed("payos", `"*"`, ".paymentLinkId")).Hint, "put `.reference` in the key")
	assert.Contains(t, onlyProblem(t, keyed("vnpay", "paid", ".vnp_TxnRef")).Hint, "put `.vnp_TransactionNo` in the key")
	assert.Contains(t, load(t, keyed("sepay", "in", ".code")).Warnings.Error(), "several payments")
	load(t, keyed("payos", "paid", `'"\(.orderCode)-\(.reference)"'`))
	load(t, keyed("vnpay", "failed", ".vnp_TxnRef"))
}
