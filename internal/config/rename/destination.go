package rename

import (
	"maps"
	"slices"

	"github.com/motlan/motlan/internal/config"
)

// A Destination is a destination as it was last seen. Destinations have no `renamed_from`, so a rename is detected from this.
type Destination struct {
	Type string `json:"type"`
	// Address is a hash of where it sends to.
	Address string `json:"address"`
	// Replaces has the IDs of the destinations that were removed when it was added, and that it may be under a new name.
	Replaces []string `json:"replaces,omitempty"`
}

func destinationsOf(c *config.Config) map[string]Destination {
	all := map[string]Destination{}
	for id, to := range c.AllDestinations() {
		all[id] = Destination{Type: to.Type, Address: fingerprint(string(to.URL), to.Host, to.Chat)}
	}
	return all
}

// findReplaced fills in what each destination of now replaces.
func findReplaced(before, now map[string]Destination) map[string]Destination {
	isLive := func(id string) bool { return now[id].Type != "" }
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(now)), func(id string) bool { return before[id].Type != "" })
	gone := slices.DeleteFunc(slices.Sorted(maps.Keys(before)), isLive)
	traced := map[string]Destination{}
	for id, to := range now {
		to.Replaces = slices.DeleteFunc(slices.Clone(before[id].Replaces), isLive)
		traced[id] = to
	}
	for _, old := range gone {
		for _, id := range successors(old, before[old], added, now) {
			to := traced[id]
			to.Replaces = append(to.Replaces, old)
			traced[id] = to
		}
	}
	return traced
}

// successors picks the new destinations that an old one may have become: those at its address, also as a channel
// in place of a shop's own or the reverse. With none there, its address changed too, so any of its owner and type.
func successors(oldID string, old Destination, added []string, now map[string]Destination) []string {
	var atAddress, ofType []string
	for _, id := range added {
		own := config.OwnerOf(id) == config.OwnerOf(oldID)
		if now[id].Address == old.Address && (own || config.OwnerOf(id) == config.ChannelOwner || config.OwnerOf(oldID) == config.ChannelOwner) {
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
