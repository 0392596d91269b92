// Package rename refuses a change of the config, such as an undeclared rename or a new key, after which finished
// writes could be made again. It compares the config with the Names that were stored for the one before.
package rename

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/config/decode"
)

const namesFormat = 1

// Names is what an installation remembers of its configs, to notice a change that would forget finished work.
// The zero Names is a first start. Its maps are keyed by ID.
type Names struct {
	Format int              `json:"format"`
	Shops  map[string]Named `json:"shops"`
	Flows  map[string]Named `json:"flows"`
	// Destinations is nil if an earlier release stored the names. That release stored no Later, Uses or Zoned either.
	Destinations map[string]Destination `json:"destinations"`
}

// Named is a shop, a flow or a step as it was last seen.
type Named struct {
	Name    string           `json:"name"`
	Removed bool             `json:"removed,omitempty"`
	Key     string           `json:"key,omitempty"`   // a flow's
	Steps   map[string]Named `json:"steps,omitempty"` // a flow's
	// Zoned says that a flow's key reads the shop's time zone.
	Zoned bool `json:"zoned,omitempty"`
	// Later lists a shop's names besides its first, the newest first. Uses has its flows.
	Later []string       `json:"later,omitempty"`
	Uses  map[string]Use `json:"uses,omitempty"`
}

// NamesOf lists what c defines.
func NamesOf(c *config.Config) Names {
	names := Names{Format: namesFormat, Shops: map[string]Named{}, Flows: map[string]Named{}, Destinations: destinationsOf(c)}
	for _, shop := range c.Shops {
		uses := map[string]Use{}
		for _, flow := range c.FlowsOf(shop) {
			uses[flow.ID()] = useOf(shop, flow)
		}
		names.Shops[shop.ID()] = Named{Name: shop.Slug, Later: shop.LaterNames, Uses: uses}
	}
	for _, flow := range c.Flows {
		steps := map[string]Named{}
		for _, step := range flow.Steps {
			steps[step.ID()] = Named{Name: step.Name}
		}
		names.Flows[flow.ID()] = Named{Name: flow.Name, Key: flow.Key.Canonical(), Steps: steps, Zoned: flow.Key.UsesLocalZone()}
	}
	return names
}

// ForceHint ends the hint of a problem that --force overrules.
const ForceHint = "; to go ahead and forget what was done, use --force"

// Check refuses, with Problems, a change from before after which finished writes could be made again.
// It returns the Names to remember in either case, since --force may overrule it.
func Check(c *config.Config, before Names) (after Names, err error) {
	now := NamesOf(c)
	var problems config.Problems
	if before.Format > namesFormat {
		problems.Add(c.Place(c).Position, "a later Motlan stored this installation's names, so renames cannot be checked",
			"run that version again, or use --force")
		return now, problems
	}
	check := func(noun string, item any, id string, before, now map[string]Named) {
		if m := renamed(noun, id, before, now); m != nil {
			problems.Add(c.Place(item).Position, m.Cause, m.Hint+ForceHint)
		}
	}
	for _, shop := range c.Shops {
		if !shop.Returning || !before.Shops[shop.ID()].Removed {
			check("shop", shop, shop.ID(), before.Shops, now.Shops)
		}
		checkUses(c, shop, before, now, &problems)
	}
	for _, flow := range c.Flows {
		check("flow", flow, flow.ID(), before.Flows, now.Flows)
		old, known := before.Flows[flow.ID()]
		if at := c.Place(flow.Key); known && old.Key != flow.Key.Canonical() {
			hint := "put back `key: " + old.Key + "`"
			if at.Value.HasVariable() {
				hint = "put back the key and its variables"
			}
			problems.Add(at.Position,
				fmt.Sprintf("the key of the flow `%s` has changed, so a record that was written could be written again", flow.Name),
				hint+ForceHint)
		} else if known && !old.Zoned && flow.Key.UsesLocalZone() {
			problems.Add(at.Position, decode.Say("guard.local_time", "Flow", decode.Quote(flow.Name)), decode.Say("guard.local_time_hint"))
		}
		for _, step := range flow.Steps {
			check("step", step, step.ID(), old.Steps, now.Flows[flow.ID()].Steps)
		}
	}
	after = Names{
		namesFormat, rememberShops(before.Shops, now.Shops), remember(before.Flows, now.Flows),
		findReplaced(before.Destinations, now.Destinations),
	}
	if len(problems) > 0 {
		return after, problems.Sorted()
	}
	return after, nil
}

// renamed says why an id that is in now looks like something in before under another name, or returns nil.
func renamed(noun, id string, before, now map[string]Named) *decode.ValueError {
	old, known := before[id]
	if known && !old.Removed {
		return nil
	}
	name := now[id].Name
	var gone []string
	for _, first := range slices.Sorted(maps.Keys(before)) {
		was := before[first]
		_, stays := now[first]
		switch {
		case first == id:
		case was.Name == name && (!known || !was.Removed):
			return &decode.ValueError{
				Cause: fmt.Sprintf("the %s `%s` has its work stored under `%s`, and would lose it", noun, name, first),
				Hint:  fmt.Sprintf("write `renamed_from: %s`, and keep it for good", first),
			}
		case was.Name == id && !known && !stays:
			return &decode.ValueError{
				Cause: fmt.Sprintf("`%s` was not the first name of the %s `%s`", id, noun, name),
				Hint:  fmt.Sprintf("write `renamed_from: %s`, the name that its work is stored under", first),
			}
		case !stays && !was.Removed:
			gone = append(gone, first)
		}
	}
	if len(gone) == 0 {
		return nil
	}
	return &decode.ValueError{
		Cause: fmt.Sprintf("the %s `%s` is new and `%s` is gone, which looks like a rename", noun, name, before[gone[0]].Name),
		Hint: "if it is one, add `renamed_from: " + strings.Join(gone, "` or `renamed_from: ") +
			"`; if not, remove in one reload and add in the next",
	}
}

// remember adds to now what only before has, so that it is recognised if it comes back.
func remember(before, now map[string]Named) map[string]Named {
	all := maps.Clone(now)
	for id, old := range before {
		current, stays := now[id]
		if !stays {
			current, current.Removed = old, true
		} else if current.Steps != nil {
			current.Steps = remember(old.Steps, current.Steps)
		}
		all[id] = current
	}
	return all
}

// rememberShops is remember, and also keeps each shop's later names and the flows that it has used.
func rememberShops(before, now map[string]Named) map[string]Named {
	all := remember(before, now)
	for id, shop := range now {
		old := before[id]
		shop.Later, shop.Uses = nil, rememberUses(old.Uses, shop.Uses)
		for _, name := range append([]string{shop.Name, old.Name}, old.Later...) {
			if name != "" && name != id && !slices.Contains(shop.Later, name) {
				shop.Later = append(shop.Later, name)
			}
		}
		all[id] = shop
	}
	return all
}
