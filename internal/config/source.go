package config

import "github.com/motlan/motlan/internal/expr"

// Platforms lists what a source's `platform` may be.
var Platforms = []string{
	"haravan", "sapo", "kiotviet", "misa", "lark", "zalo", "sepay", "shopify", "woocommerce", "stripe", "github",
	"standard-webhooks", "hmac", "token",
}

// Source is a platform that sends a shop's webhooks.
type Source struct {
	Name     string      `yaml:"-"`
	Zone     Zone        `yaml:"-"` // the shop's
	Platform string      `yaml:"platform" validate:"required"`
	Secrets  []Secret    `yaml:"secrets" validate:"required"`
	Silence  DurationOff `yaml:"silence" default:"3h"`
	API      *SourceAPI  `yaml:"api" kinds:"haravan sapo kiotviet shopify woocommerce"`
	// Store is the store whose webhooks this source takes, by the name that the platform gives it. See StorePlaces.
	Store string `yaml:"store" kinds:"!hmac !token !standard-webhooks"`
	// VerifyToken is what a handshake must present, where the platform has one.
	VerifyToken Secret `yaml:"verify_token"`

	// For the hmac and token platforms.
	Header    string     `yaml:"header" kinds:"hmac token" needed:"hmac" validate:"header"`
	Prefix    *string    `yaml:"prefix" kinds:"hmac token"` // nil: the platform's default
	Algorithm string     `yaml:"algorithm" kinds:"hmac" validate:"oneof=sha1 sha256 sha512"`
	Encoding  string     `yaml:"encoding" kinds:"hmac" validate:"oneof=hex base64"`
	Event     *expr.Expr `yaml:"event" kinds:"hmac token"`
	Records   *expr.Expr `yaml:"records" kinds:"hmac token"`
}

// SourceAPI gives reconciliation access to the platform's list of orders.
type SourceAPI struct {
	URL          string `yaml:"url" needed:"sapo shopify woocommerce" validate:"http_url"`
	Token        Secret `yaml:"token" kinds:"haravan sapo shopify" needed:"haravan"`
	Key          Secret `yaml:"key" kinds:"sapo woocommerce" needed:"woocommerce"`
	Secret       Secret `yaml:"secret" kinds:"sapo woocommerce" needed:"woocommerce"`
	Retailer     string `yaml:"retailer" kinds:"kiotviet" needed:"kiotviet"`
	ClientID     string `yaml:"client_id" kinds:"kiotviet shopify" needed:"kiotviet"`
	ClientSecret Secret `yaml:"client_secret" kinds:"kiotviet shopify" needed:"kiotviet"`
	TokenURL     string `yaml:"token_url" kinds:"kiotviet" validate:"http_url"`
}
