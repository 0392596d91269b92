package config

import (
	"slices"
	"strings"
)

// everyEvent is what `events` lists to take every event that `updates` does not name.
const everyEvent = "*"

// presetEvents has an entry for each preset that names its events. The lists are not complete, since vendors add
// events, so only a name that is close to one of these is refused. A real event that is close to another must be
// listed too. The first is the one that a hint suggests.
var presetEvents = map[string][]string{
	"haravan": slices.Concat(storefrontEvents,
		family("orders/", "update"), family("products/", "deleted"), family("user/", "create update delete")),
	"sapo": storefrontEvents,
	"shopify": slices.Concat(storefrontEvents,
		family("orders/", "edited"), family("draft_orders/", "create update delete"),
		family("inventory_levels/", "connect update disconnect"), family("inventory_items/", "create update delete")),
	"woocommerce": slices.Concat(
		family("order.", "created updated deleted restored"), family("product.", "created updated deleted restored"),
		family("coupon.", "created updated deleted restored"), family("customer.", "created updated deleted")),
	"kiotviet": slices.Concat(
		family("", "order.update invoice.update stock.update delete"), family("customer.", "update delete"),
		family("product.", "update delete"), family("category.", "update delete"), family("branch.", "update delete"),
		family("pricebook.", "update delete"), family("pricebookdetail.", "update delete")),
	"misa":  {"1"},
	"sepay": {"in", "out"},
	"lark":  family("im.message.", "receive_v1 message_read_v1 recalled_v1"),
	"zalo": slices.Concat(
		family("user_send_", "text image link audio video sticker location business_card file gif"),
		family("oa_send_", "text image list file sticker gif"),
		family("", "follow unfollow user_submit_info user_received_message user_seen_message")),
	"stripe": slices.Concat(
		family("payment_intent.", "succeeded created canceled processing payment_failed requires_action"),
		family("charge.", "succeeded captured failed refunded updated dispute.created"),
		family("checkout.session.", "completed expired async_payment_succeeded async_payment_failed"),
		family("invoice.", "paid created updated finalized voided payment_succeeded payment_failed"),
		family("customer.", "created updated deleted"), family("customer.subscription.", "created updated deleted"),
		family("refund.", "created updated failed"), family("payout.", "paid failed")),
	"github": slices.Concat(
		family("issues.", "opened edited closed reopened labeled assigned"), family("", "push ping"),
		family("pull_request.", "opened edited closed reopened labeled assigned synchronize"),
		family("issue_comment.", "created edited deleted"), family("release.", "published created released"),
		family("workflow_run.", "completed requested")),
	"standard-webhooks": nil, // each sender has its own
}

var storefrontEvents = slices.Concat(
	family("orders/", "create updated paid cancelled fulfilled partially_fulfilled delete"),
	family("refunds/", "create"), family("fulfillments/", "create update"),
	family("products/", "create update delete"), family("collections/", "create update delete"),
	family("customers/", "create update delete enable disable"),
	family("carts/", "create update"), family("checkouts/", "create update delete"), family("app/", "uninstalled"))

func family(prefix, endings string) (events []string) {
	for ending := range strings.FieldsSeq(endings) {
		events = append(events, prefix+ending)
	}
	return events
}

// checkEvents checks what holds for a flow's events whichever source sends them.
func (l *loader) checkEvents(on *On) {
	for i, name := range on.Updates {
		if name == everyEvent {
			l.refuse(&on.Updates[i], l.say("events.every_update"), l.say("events.every_update_hint"))
		}
	}
}

// checkEventsFrom checks a flow's events against the platform of one shop's source.
func (l *loader) checkEventsFrom(source *Source, f *Flow) {
	known, named := presetEvents[source.Platform]
	if !named || !l.sound(&source.Platform, &f.On) {
		return
	}
	if len(f.On.Events) == 0 {
		example := append(slices.Clone(known), "order.created")[0]
		l.refuse(&f.On.Events, l.say("events.missing", "Platform", source.Platform),
			l.say("events.missing_hint", "Source", f.On.Source, "Event", example))
	}
	for _, list := range [][]string{f.On.Events, f.On.Updates} {
		for i, name := range list {
			if !l.sound(&list[i]) || name == everyEvent {
				continue
			}
			switch meant := meantEvent(source.Platform, name); {
			case strings.Contains(name, everyEvent):
				l.refuse(&list[i], l.say("events.pattern", "Event", l.quote(&list[i])), l.say("events.pattern_hint"))
			case meant != "" && (!hasEvent(list, meant) || !l.otherShopSends(f, name)):
				l.refuse(&list[i], l.say("events.near_miss", "Platform", source.Platform, "Event", l.quote(&list[i])),
					l.say("events.near_miss_hint", "Event", meant))
			}
		}
	}
}

// otherShopSends allows a flow that serves several platforms to list the name that each has for an event.
func (l *loader) otherShopSends(f *Flow, name string) bool {
	return slices.ContainsFunc(inOrder(l.config.Shops), func(shop *Shop) bool {
		source := shop.Sources[f.On.Source]
		return source != nil && slices.Contains(shop.Flows, f.Name) && meantEvent(source.Platform, name) == ""
	})
}

// expandEveryEvent leaves a flow that takes every event with no Events, once they have been checked.
func (on *On) expandEveryEvent() {
	if slices.Contains(on.Events, everyEvent) {
		on.Events = nil
	}
}

func hasEvent(events []string, name string) bool {
	return slices.ContainsFunc(events, func(event string) bool { return strings.EqualFold(event, name) })
}
