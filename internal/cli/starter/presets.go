package starter

// A preset is what differs between the first flows of two platforms.
type preset struct {
	// Source, Flow and env hold further lines of the source, the flow and .env, and Detail one of the slip's body.
	Source, Flow, env []string
	Event, Key, Label string
	Rules             []rule
	Detail            string
	sample            string
}

type rule struct{ Value, Is, Message string }

func quantities(path string) []rule { return []rule{{path, "gt=0", "A quantity must be more than 0"}} }
func amount(path string) []rule     { return []rule{{path, "gt=0", "The amount must be more than 0"}} }
func text(path string) []rule       { return []rule{{path, "required", "There is no text"}} }

func storefront() preset {
	return preset{
		Event: "orders/create", Key: ".id", Label: ".name", Rules: quantities(".line_items[].quantity"),
		Detail: `items: "[.line_items[] | {sku, quantity}]"`, sample: "storefront",
	}
}

// shopify sends what is left of each line: an edit lowers current_quantity, and leaves quantity as it was ordered.
func shopify() preset {
	const quantity = ".current_quantity // .quantity"
	p := storefront()
	p.Rules = []rule{
		{".line_items[] | " + quantity, "gte=0", "A quantity must not be less than 0"},
		{"[.line_items[] | " + quantity + "] | add", "gt=0", "A quantity must be more than 0"},
	}
	p.Detail = `items: "[.line_items[] | {sku, quantity: (` + quantity + `)} | select(.quantity > 0)]"`
	p.sample = "shopify"
	return p
}

func woocommerce() preset {
	p := storefront()
	p.Event, p.Label, p.sample = "order.created", ".number", "woocommerce"
	p.Source = []string{`api: {url: "${WOO_URL}", key: "${WOO_KEY}", secret: "${WOO_SECRET}"}`}
	p.Flow = []string{
		"# WooCommerce never resends a webhook. Each morning this looks for orders that did not arrive.",
		`reconcile: {at: "06:00"}`,
	}
	p.env = []string{
		"# For `reconcile`: your site, and a key that may read, from WooCommerce > Settings > Advanced > REST API.",
		"WOO_URL='https://shop.example'", "WOO_KEY='ck_replace'", "WOO_SECRET='cs_replace'",
	}
	return p
}

func plain(source ...string) preset {
	return preset{
		Source: source, Event: "order.created", Key: ".data.id", Rules: quantities(".data.items[].quantity"),
		Detail: "items: .data.items", sample: "plain",
	}
}

var presets = map[string]preset{
	"haravan":     storefront(),
	"sapo":        storefront(),
	"shopify":     shopify(),
	"woocommerce": woocommerce(),
	"kiotviet": {
		Event: "order.update", Key: ".Id", Label: ".Code", Rules: quantities(".OrderDetails[].Quantity"),
		Detail: `items: "[.OrderDetails[] | {sku: .ProductCode, quantity: .Quantity}]"`, sample: "kiotviet",
	},
	"misa": {
		Event: "1", Key: ".org_refid", Rules: []rule{{".success", "eq=true", "MISA refused the voucher"}},
		Detail: "booked: .success", sample: "misa",
	},
	"lark": {
		Event: "im.message.receive_v1", Key: ".event.message.message_id", Rules: text(".event.message.content"),
		Detail: "content: .event.message.content", sample: "lark",
	},
	"zalo": {
		Event: "user_send_text", Key: ".message.msg_id", Rules: text(".message.text"),
		Detail: "text: .message.text", sample: "zalo",
	},
	"sepay": {
		Event: "in", Key: ".id", Label: ".referenceCode", Rules: amount(".transferAmount"),
		Detail: "amount: .transferAmount", sample: "sepay",
	},
	"stripe": {
		Event: "payment_intent.succeeded", Key: ".data.object.id", Rules: amount(".data.object.amount_received"),
		Detail: "amount: .data.object.amount_received   # less than .amount after a partial capture", sample: "stripe",
	},
	"github": {
		Event: "issues.opened", Key: ".issue.id", Label: ".issue.number", Rules: text(".issue.title"),
		Detail: "title: .issue.title", sample: "github",
	},
	"standard-webhooks": plain(),
	"hmac":              plain("header: X-Signature   # the body's HMAC-SHA256, in hex", "event: .type"),
	"token":             plain("event: .type          # the sender adds the header Authorization: Bearer SECRET"),
}
