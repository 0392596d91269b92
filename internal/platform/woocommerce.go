package platform

import (
	"bytes"
	"net/http"
	"regexp"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// WooCommerce's delivery id is left out: it names a second, which several orders may share.
var woocommerce = storefront{
	signature: wooSignature, topic: "X-WC-Webhook-Topic", store: "X-WC-Webhook-Source",
	handshake: wooHandshake, failure: wooFailure,
}.platform()

const wooSignature = "X-WC-Webhook-Signature"

var wooPing = regexp.MustCompile(`^webhook_id=\d+$`)

// wooHandshake answers the unsigned ping that tests a new webhook.
func wooHandshake(_ *config.Source, r Request) (HandshakeReply, bool) {
	return plain(http.StatusOK, "ok"), r.Header.Get(wooSignature) == "" && wooPing.Match(r.Body)
}

// wooFailure recognises the REST API's error object. WooCommerce builds a webhook's body by calling that API as the
// webhook's user, and sends whatever it gets.
func wooFailure(body []byte) error {
	if !bytes.Contains(body, []byte(`"message"`)) {
		return nil
	}
	value, _ := Decode("", body)
	if at(value, "code") == nil || at(value, "message") == nil || at(value, "id") != nil {
		return nil
	}
	return phrase.New("body.woo_error", "Code", fact(textAt(value, "code")))
}
