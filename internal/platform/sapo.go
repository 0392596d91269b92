package platform

var sapo = storefront{signature: "X-Sapo-Hmac-Sha256", topic: "X-Sapo-Topic", store: "X-Sapo-Shop-Domain"}.platform()
