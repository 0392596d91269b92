package alert

import (
	"slices"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/run"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// An Audience is the people who can act on something.
type Audience int

// The audiences: the shop's `notify`, the watchdog's, or both.
const (
	Business Audience = 1 << iota
	Technical
	Everyone = Business | Technical
)

// AudienceOf says who is told of a dead letter.
func AudienceOf(class pb.Class) Audience {
	if class == run.ClassAuth || class == run.ClassExhausted || class == run.ClassConfig {
		return Technical
	}
	return Business
}

// Channels lists the ids of the audience's channels. An audience that has none gets those of the other audience.
// With no shop, the business audience is every shop's.
func (a Audience) Channels(c *config.Config, shop *config.Shop) []string {
	var business, technical []string
	for _, name := range c.Watchdog.Notify {
		technical = append(technical, c.Channels[name].ID)
	}
	for _, s := range c.Shops {
		if s == shop || shop == nil && len(technical) == 0 {
			for _, name := range s.Notify {
				business = append(business, c.Destination(s, name).ID)
			}
		}
	}
	ids := slices.Concat(business, technical)
	if a == Business && len(business) > 0 {
		ids = business
	} else if a == Technical && len(technical) > 0 {
		ids = technical
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Uninformed lists the technical channels that do not get the shop's business notices anyway.
func Uninformed(c *config.Config, shop *config.Shop) []string {
	informed := Business.Channels(c, shop)
	return slices.DeleteFunc(Technical.Channels(c, shop), func(id string) bool { return slices.Contains(informed, id) })
}

// Fallbacks lists the channels to use in place of one that is down: the other technical ones, or else the shop's.
func Fallbacks(c *config.Config, shop *config.Shop, down string) []string {
	others := func(a Audience) []string {
		return slices.DeleteFunc(a.Channels(c, shop), func(id string) bool { return id == down })
	}
	if technical := others(Technical); len(technical) > 0 {
		return technical
	}
	return others(Business)
}

// AllChannels holds, by id, every destination that a notice can go to.
func AllChannels(c *config.Config) map[string]*config.Destination {
	all := map[string]*config.Destination{}
	for _, name := range c.Watchdog.Notify {
		all[c.Channels[name].ID] = c.Channels[name]
	}
	for _, shop := range c.Shops {
		for _, name := range slices.Concat(shop.Notify, []string{shop.Mail}) {
			if to := c.Destination(shop, name); to != nil {
				all[to.ID] = to
			}
		}
	}
	return all
}
