package metrics

import (
	"github.com/motlan/motlan/internal/config"
	"github.com/motlan/motlan/internal/core/flow"
	pb "github.com/motlan/motlan/proto/motlan/v1"
)

// names are those that a run's shop and flow have now, or the stored ones if they have left the config.
func names(c *config.Config, r *pb.Run) (shop, flowName string) {
	if f, known := flow.Of(c, r); known {
		return f.Shop.Slug, f.Name
	}
	return slug(c, r.Shop), r.Flow
}

func slug(c *config.Config, shopID string) string {
	if shop := c.ShopByID(shopID); shop != nil {
		return shop.Slug
	}
	return shopID
}
