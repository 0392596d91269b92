package config

import (
	"slices"
	"strings"
)

// StorePlaces says where each platform names the store that a webhook is for. The others name none.
var StorePlaces = map[string]string{
	"haravan": "X-Haravan-Org-Id", "sapo": "X-Sapo-Shop-Domain", "shopify": "X-Shopify-Shop-Domain",
	"woocommerce": "X-WC-Webhook-Source", "kiotviet": "Notifications[].Action", "misa": "org_company_code",
	"lark": "header.tenant_key", "zalo": "recipient.id", "sepay": "accountNumber", "stripe": "account",
	"github": "repository.full_name",
}

// TestEvent is the name of what a platform's test button sends.
const TestEvent = "test"

// HasTestButton reports whether the source's platform marks the webhooks that only test a URL.
func (s *Source) HasTestButton() bool { return s.Platform == "haravan" || s.Platform == "shopify" }

// checkSharedSecrets refuses sources that would take each other's webhooks, and have no `store` to tell them apart.
func (l *loader) checkSharedSecrets() {
	type proof struct {
		platform string
		secret   Secret
	}
	sharers, names := map[proof][]*Source{}, map[*Source]string{}
	for _, shop := range inOrder(l.config.Shops) {
		for _, source := range inOrder(shop.Sources) {
			names[source] = shop.Slug + "/" + source.Name
			for i, secret := range source.Secrets {
				if key := (proof{source.Platform, secret}); l.sound(&source.Secrets[i]) && slices.Index(source.Secrets, secret) == i {
					sharers[key] = append(sharers[key], source)
				}
			}
		}
	}
	for _, shop := range inOrder(l.config.Shops) {
		for _, source := range inOrder(shop.Sources) {
			place := StorePlaces[source.Platform]
			for _, secret := range source.Secrets {
				all := sharers[proof{source.Platform, secret}]
				if place == "" || len(all) < 2 || source.Store != "" || !l.sound(&source.Store) {
					continue
				}
				other := all[slices.IndexFunc(all, func(s *Source) bool { return s != source })]
				l.refuse(&source.Store, l.say("source.shared_secret", "Source", names[source], "Other", names[other]),
					l.say("source.shared_secret_hint", "Place", place))
			}
		}
	}
}

// adviseOnWooCommerce names the two ways in which a shop's orders are lost without a trace at the platform.
func (l *loader) adviseOnWooCommerce(shop *Shop) {
	for _, source := range shop.Sources {
		if source.Platform != "woocommerce" {
			continue
		}
		for i, secret := range source.Secrets {
			if strings.ContainsAny(string(secret), `&<>'"`) {
				l.warn(&source.Secrets[i], l.say("source.woo_secret"), l.say("source.woo_secret_hint"))
			}
		}
		for _, flow := range l.config.FlowsOf(shop) {
			if flow.On.Source == source.Name && flow.Reconcile == nil {
				l.warn(flow, l.say("source.woo_resend", "Flow", quote(flow.Name)), l.say("source.woo_resend_hint"))
			}
		}
	}
}
