// Package platform describes each platform that sends webhooks, in one file each. It does no I/O.
//
// Redact removes the credentials from a Request, Verify turns the result into an Event, and Split turns an Event
// into Records.
package platform

import (
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/phrase"
)

// all lists the platforms in the order in which users see them. `motlan init` offers the first by default.
var all = []*Platform{
	&haravan,
	&sapo,
	&kiotviet,
	&misa,
	&lark,
	&zalo,
	&sepay,
	&vnpay,
	&momo,
	&zalopay,
	&payos,
	&shopee,
	&tiktokShop,
	&shopify,
	&woocommerce,
	&stripe,
	&github,
	&standardWebhooks,
	&anyHMAC,
	&token,
}

var withAndWithoutWebhook = slices.Concat(all, withoutWebhook)

// A Platform is all that Motlan knows about one sender of webhooks. Only Name, webhook and Starter are required.
type Platform struct {
	// Name is what a source's `platform` says.
	Name string
	// config is what `motlan check` needs. ForConfig fills in the fields that follow from the ones below.
	config  config.Platform
	webhook webhook
	Answers Answers
	History History
	// Order says where a record has its total, items and buyer, unless it has them under the usual names.
	Order config.OrderFields
	// orderList says how to read the orders that were placed in a period. A platform that has one takes `api`.
	orderList func(api *config.SourceAPI, on config.On, p period) OrderList
	Starter   Starter
	// DoctorNotes name the settings at the platform that Motlan depends on and cannot see.
	DoctorNotes []phrase.Phrase
}

// Named returns the platform with this name, or nil.
func Named(name string) *Platform {
	for _, p := range withAndWithoutWebhook {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Of returns a source's platform.
func Of(s *config.Source) *Platform { return Named(s.Platform) }

// Names lists the platforms that send webhooks.
func Names() (names []string) {
	for _, p := range all {
		names = append(names, p.Name)
	}
	return names
}

// AllNames lists what a source's `platform` may be.
func AllNames() []string { return config.Catalog{Platforms: ForConfig()}.PlatformNames() }

// ForConfig lists the platforms for a config.Catalog.
func ForConfig() (list []*config.Platform) {
	for _, p := range withAndWithoutWebhook {
		c := p.config
		c.Name, c.History, c.Order = p.Name, &p.History, p.Order
		c.StoreField, c.HasTestButton = p.webhook.store.name, c.HasTestButton || p.webhook.testHeader != ""
		if p.orderList != nil {
			c.Keys.Optional = append(slices.Clip(c.Keys.Optional), "api")
		}
		if c.StoreField != "" {
			c.Keys.Optional = append(slices.Clip(c.Keys.Optional), "store")
		}
		list = append(list, &c)
	}
	return list
}

// events returns prefix with each of the endings, which spaces separate.
func events(prefix, endings string) (names []string) {
	for ending := range strings.FieldsSeq(endings) {
		names = append(names, prefix+ending)
	}
	return names
}
