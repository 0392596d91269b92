package rename

import (
	"maps"

	"github.com/motlan/motlan/internal/config"
)

// Key is where the META bucket keeps the Names.
const Key = "names"

// OfShop returns the names of one shop, of its destinations and of the flows that it has used.
func (n Names) OfShop(id string) Names {
	own := Names{Format: n.Format, Shops: map[string]Named{}, Flows: map[string]Named{}, Destinations: maps.Clone(n.Destinations)}
	maps.DeleteFunc(own.Destinations, func(to string, _ Destination) bool { return config.OwnerOf(to) != id })
	if shop, known := n.Shops[id]; known {
		own.Shops[id] = shop
		for flow := range shop.Uses {
			own.Flows[flow] = n.Flows[flow]
		}
	}
	return own
}

// WithShop adds the names of a shop that has come from another installation. A flow that is known here stays as it is.
func (n Names) WithShop(moved Names) Names {
	if n.Format == 0 {
		return moved
	}
	n.Shops = maps.Clone(n.Shops)
	maps.Copy(n.Shops, moved.Shops)
	flows := maps.Clone(moved.Flows)
	maps.Copy(flows, n.Flows)
	n.Flows = flows
	return n
}
