package config

import (
	"slices"
	"strings"
)

// A Placed is a destination as it was last seen. Destinations have no `renamed_from`, so a rename is told from this.
type Placed struct {
	Type string `json:"type"`
	// Address is a hash of where it sends to.
	Address string `json:"address"`
	// Replaces has the IDs of the destinations that went when it came, and that it may be under a new name.
	Replaces []string `json:"replaces,omitempty"`
}

// AllDestinations holds every shop's destinations and the channels, by ID.
func (c *Config) AllDestinations() map[string]*Destination {
	all := map[string]*Destination{}
	for _, to := range c.Channels {
		all[to.ID] = to
	}
	for _, shop := range c.Shops {
		for _, to := range shop.Destinations {
			all[to.ID] = to
		}
	}
	return all
}

func (c *Config) placed() map[string]Placed {
	all := map[string]Placed{}
	for id, to := range c.AllDestinations() {
		all[id] = Placed{Type: to.Type, Address: fingerprint(string(to.URL), to.Host, to.Chat)}
	}
	return all
}

// traceRenames fills in what each destination of now replaces.
func traceRenames(before, now map[string]Placed) map[string]Placed {
	isLive := func(id string) bool { return now[id].Type != "" }
	come := slices.DeleteFunc(sortedKeys(now), func(id string) bool { return before[id].Type != "" })
	gone := slices.DeleteFunc(sortedKeys(before), isLive)
	traced := map[string]Placed{}
	for id, to := range now {
		to.Replaces = slices.DeleteFunc(slices.Clone(before[id].Replaces), isLive)
		traced[id] = to
	}
	for _, old := range gone {
		for _, id := range successors(old, before[old], come, now) {
			to := traced[id]
			to.Replaces = append(to.Replaces, old)
			traced[id] = to
		}
	}
	return traced
}

// successors picks the new destinations that an old one may have become: those at its address, also as a channel
// in place of a shop's own or the reverse. With none there, its address changed too, so any of its owner and type.
func successors(oldID string, old Placed, come []string, now map[string]Placed) []string {
	var atAddress, ofType []string
	for _, id := range come {
		own := OwnerOf(id) == OwnerOf(oldID)
		if now[id].Address == old.Address && (own || OwnerOf(id) == channelOwner || OwnerOf(oldID) == channelOwner) {
			atAddress = append(atAddress, id)
		} else if own && now[id].Type == old.Type {
			ofType = append(ofType, id)
		}
	}
	if len(atAddress) > 0 {
		return atAddress
	}
	return ofType
}

// channelOwner stands for the shop in the ID of a channel.
const channelOwner = "_channels"

// OwnerOf returns the part of a destination's ID that says whose it is.
func OwnerOf(destinationID string) string {
	owner, _, _ := strings.Cut(destinationID, ".")
	return owner
}
