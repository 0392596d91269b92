package starter

// A preset is what differs between the first flows of two platforms.
type preset struct {
	// Source holds further lines of the source, and Detail one of the slip's body.
	Source            []string
	Event, Key, Label string
	Rule              rule
	Detail            string
	sample            string
}

type rule struct{ Value, Is, Message string }

func quantities(path string) rule { return rule{path, "gt=0", "A quantity must be more than 0"} }
func amount(path string) rule     { return rule{path, "gt=0", "The amount must be more than 0"} }
func text(path string) rule       { return rule{path, "required", "There is no text"} }

func storefront(event, label, sample string) preset {
	return preset{
		Event: event, Key: ".id", Label: label, Rule: quantities(".line_items[].quantity"),
		Detail: `items: "[.line_items[] | {sku, quantity}]"`, sample: sample,
	}
}

func plain(source ...string) preset {
	return preset{
		Source: source, Event: "order.created", Key: ".data.id", Rule: quantities(".data.items[].quantity"),
		Detail: "items: .data.items", sample: "plain",
	}
}

var presets = map[string]preset{
	"haravan":     storefront("orders/create", ".name", "storefront"),
	"sapo":        storefront("orders/create", ".name", "storefront"),
	"shopify":     storefront("orders/create", ".name", "storefront"),
	"woocommerce": storefront("order.created", ".number", "woocommerce"),
	"kiotviet": {
		Event: "order.update", Key: ".Id", Label: ".Code", Rule: quantities(".OrderDetails[].Quantity"),
		Detail: `items: "[.OrderDetails[] | {sku: .ProductCode, quantity: .Quantity}]"`, sample: "kiotviet",
	},
	"misa": {
		Event: "1", Key: ".org_refid", Rule: rule{".success", "eq=true", "MISA refused the voucher"},
		Detail: "booked: .success", sample: "misa",
	},
	"lark": {
		Event: "im.message.receive_v1", Key: ".event.message.message_id", Rule: text(".event.message.content"),
		Detail: "content: .event.message.content", sample: "lark",
	},
	"zalo": {
		Event: "user_send_text", Key: ".message.msg_id", Rule: text(".message.text"),
		Detail: "text: .message.text", sample: "zalo",
	},
	"sepay": {
		Event: "in", Key: ".id", Label: ".referenceCode", Rule: amount(".transferAmount"),
		Detail: "amount: .transferAmount", sample: "sepay",
	},
	"stripe": {
		Event: "payment_intent.succeeded", Key: ".data.object.id", Rule: amount(".data.object.amount"),
		Detail: "amount: .data.object.amount", sample: "stripe",
	},
	"github": {
		Event: "issues.opened", Key: ".issue.id", Label: ".issue.number", Rule: text(".issue.title"),
		Detail: "title: .issue.title", sample: "github",
	},
	"standard-webhooks": plain(),
	"hmac":              plain("header: X-Signature   # the body's HMAC-SHA256, in hex", "event: .type"),
	"token":             plain("event: .type          # the sender adds the header Authorization: Bearer SECRET"),
}
