package platform

var shopify = storefront{
	signature: "X-Shopify-Hmac-Sha256", topic: "X-Shopify-Topic", delivery: "X-Shopify-Webhook-Id",
	store: "X-Shopify-Shop-Domain", test: "X-Shopify-Test",
}.platform()
