package console

import (
	"context"

	"github.com/motlan/motlan/internal/api"
)

func (d *desk) reload(ctx context.Context, who person, r api.Reload) (api.Reloaded, error) {
	if err := d.Reload(ctx, r.Force); err != nil {
		return api.Reloaded{}, invalid("the old config stays in force:\n%s", err)
	}
	d.Log.Info().Str("by", who.Name).Bool("force", r.Force).Msg("reloaded on request")
	c := d.Config.Get()
	return api.Reloaded{Shops: len(c.Shops), Flows: len(c.Flows)}, nil
}
