package alert

import (
	"cmp"
	"slices"

	"github.com/motlan/motlan/internal/config"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// Stranded reports whether a notice waits at a channel that its shop no longer uses. If so, it lists the present
// channels of its audience that do not have it already.
func Stranded(c *config.Config, n *pb.Notice, channel string) (instead []string, stranded bool) {
	shop := cmp.Or(c.Shops[n.Shop], c.ShopByID(n.Shop))
	used, instead := Everyone.Channels(c, shop), cmp.Or(Audience(n.Audience), Everyone).Channels(c, shop)
	switch {
	case len(n.CreatorOf) > 0:
		if used = nil; shop != nil && shop.Mail != "" {
			used = []string{c.Destination(shop, shop.Mail).ID}
		}
		instead = used
	case shop == nil && n.Shop != "" && len(c.Watchdog.Notify) == 0: // only other shops are left to tell
		used, instead = nil, nil
	}
	if slices.Contains(used, channel) {
		return nil, false
	}
	return slices.DeleteFunc(instead, func(id string) bool { return slices.Contains(n.Channels, id) }), true
}
