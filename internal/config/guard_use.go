package config

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/motlan/motlan/internal/expr"
)

// A Use is a flow as one shop last used it.
type Use struct {
	Removed bool `json:"removed,omitempty"`
	// Source, Platform and Store say whose ids the keys are.
	Source   string `json:"source"`
	Platform string `json:"platform"`
	Store    string `json:"store,omitempty"`
	// Vars is a hash of the $vars that the key reads, and Zone the shop's time zone if the key reads that.
	Vars string `json:"vars,omitempty"`
	Zone string `json:"zone,omitempty"`
	// Trigger is a hash of what decides whether a run starts. Since is when that last changed, if it is known.
	Trigger string    `json:"trigger"`
	Since   time.Time `json:"since,omitzero"`
}

func useOf(shop *Shop, f *Flow) Use {
	source := shop.Sources[f.On.Source]
	use := Use{Source: source.Name, Platform: source.Platform, Store: source.Store}
	if values := varsRead(shop, f.Key); values != nil {
		use.Vars = fingerprint(shop.ID(), values)
	}
	if f.Key.UsesLocalZone() {
		use.Zone = shop.Timezone.String()
	}
	trigger := []any{f.On.Source, slices.Sorted(slices.Values(f.On.Events)), slices.Sorted(slices.Values(f.On.Updates))}
	if f.When != nil {
		trigger = append(trigger, f.When.Canonical(), varsRead(shop, f.When))
	}
	use.Trigger = fingerprint(shop.ID(), trigger)
	return use
}

func varsRead(shop *Shop, e *expr.Expr) (values []any) {
	for _, read := range e.Reads() {
		if read.From == "$vars" {
			value, _ := read.In(shop.Vars.Value)
			values = append(values, value)
		}
	}
	return values
}

// fingerprint stands for values in the store, since any of them may be a secret.
func fingerprint(values ...any) string {
	text, _ := json.Marshal(values) // texts, numbers, lists and objects cannot fail
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// guardUses refuses the changes to one shop after which a key would mean something else than it did.
func (c *Config) guardUses(shop *Shop, before, now Names, problems *Problems) {
	old, uses := before.Shops[shop.ID()].Uses, now.Shops[shop.ID()].Uses
	for i, f := range c.FlowsOf(shop) {
		refuse := func(field any, id string, pairs ...any) {
			pairs = append(pairs, "Shop", quote(shop.Slug), "Flow", quote(f.Name))
			problems.Add(c.places[field].Position, say("guard."+id, pairs...), say("guard."+id+"_hint", pairs...))
		}
		use := uses[f.ID()]
		was, known := old[f.ID()]
		if left := leftFor(use, old, uses); (!known || was.Removed) && left != "" &&
			renamed("flow", f.ID(), before.Flows, now.Flows) == nil {
			refuse(&shop.Flows[i], "moved", "Old", quote(before.Flows[left].Name))
		}
		switch sameKey := before.Flows[f.ID()].Key == now.Flows[f.ID()].Key; {
		case !known:
		case was.Source != use.Source:
			refuse(&f.On.Source, "source", "Old", was.Source)
		case was.otherSender(use, c.catalog):
			refuse(shop.Sources[use.Source], "sender", "Source", quote(use.Source))
		case sameKey && was.Vars != use.Vars:
			refuse(&shop.Vars, "vars")
		case sameKey && was.Zone != use.Zone:
			refuse(&shop.Timezone, "zone", "Old", was.Zone)
		}
	}
}

// leftFor returns the flow that a shop has just stopped using for the events that use takes, or "".
func leftFor(use Use, before, now map[string]Use) string {
	for _, id := range sortedKeys(before) {
		was := before[id]
		if _, stays := now[id]; !stays && !was.Removed && (was.Source == use.Source || was.Platform == use.Platform) {
			return id
		}
	}
	return ""
}

// otherSender reports whether a source that kept its name now stands for another platform or store.
// A change to or from a platform with no events of its own, such as hmac, is only another way to verify the sender.
func (u Use) otherSender(now Use, c Catalog) bool {
	isVendor := func(platform string) bool { return len(c.platform(platform).Events) > 0 }
	return u.Platform != now.Platform && isVendor(u.Platform) && isVendor(now.Platform) ||
		u.Store != "" && now.Store != "" && !strings.EqualFold(u.Store, now.Store)
}

// rememberUses adds to now the uses that only before has, and keeps the date of each trigger that is the same.
func rememberUses(before, now map[string]Use) map[string]Use {
	all := map[string]Use{}
	maps.Copy(all, now)
	for id, old := range before {
		if current, stays := now[id]; !stays {
			old.Removed = true
			all[id] = old
		} else if current.Trigger == old.Trigger && !old.Removed {
			current.Since = old.Since
			all[id] = current
		}
	}
	return all
}

// DateTriggers gives the date now to each trigger of n that before did not have. An earlier release stored no
// triggers, so those of the flows that it ran stay undated.
func (n Names) DateTriggers(before Names, now time.Time) {
	for shopID, shop := range n.Shops {
		oldShop, shopKnown := before.Shops[shopID]
		for flowID, use := range shop.Uses {
			old := oldShop.Uses[flowID]
			_, flowKnown := before.Flows[flowID]
			unrecorded := shopKnown && flowKnown && before.Destinations == nil
			if !use.Removed && !unrecorded && (old.Removed || old.Trigger != use.Trigger) {
				use.Since = now.UTC()
				shop.Uses[flowID] = use
			}
		}
	}
}

// Recall gives the shops what only the stored names know of their past. It is for a Config that is not in force yet.
func (c *Config) Recall(names Names) {
	for _, shop := range c.Shops {
		stored := names.Shops[shop.ID()]
		shop.LaterNames, shop.TriggerDates = stored.Later, map[string]time.Time{}
		for id, use := range stored.Uses {
			shop.TriggerDates[id] = use.Since
		}
	}
}

// GuardReturns refuses, with Problems, a removed shop's name on a shop that does not say it is the same one.
// --force does not overrule it: nothing would be forgotten, and another customer would get the runs and the users.
func (c *Config) GuardReturns(before Names) error {
	var problems Problems
	for _, shop := range c.Shops {
		if before.Shops[shop.ID()].Removed && !shop.Returning {
			problems.Add(c.places[shop].Position, say("guard.returned", "Shop", quote(shop.ID())), say("guard.returned_hint"))
		}
	}
	if len(problems) > 0 {
		return problems.Sorted()
	}
	return nil
}

// Foresee lists, as warnings, what a start or a reload would refuse. With no stored names to compare with,
// it lists the keys that an edit elsewhere in the file would change.
func (c *Config) Foresee(before *Names) (warnings Problems) {
	if before == nil {
		for _, f := range c.Flows {
			readsVars := slices.ContainsFunc(f.Key.Reads(), func(read expr.Read) bool { return read.From == "$vars" })
			if readsVars {
				warnings.Add(c.places[f.Key].Position, say("guard.reads_vars"), say("guard.reads_vars_hint"))
			}
			if f.Key.UsesLocalZone() {
				warnings.Add(c.places[f.Key].Position, say("guard.reads_zone"), say("guard.reads_zone_hint"))
			}
		}
		return warnings.Sorted()
	}
	_, err := c.Guard(*before)
	for _, err := range []error{c.GuardReturns(*before), err} {
		refused, _ := errors.AsType[Problems](err)
		for _, p := range refused {
			p.Message = say("guard.foreseen", "Problem", p.Message)
			warnings = append(warnings, p)
		}
	}
	return warnings.Sorted()
}
